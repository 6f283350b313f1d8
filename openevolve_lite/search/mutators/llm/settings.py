"""The config's `prompt` section."""

from typing import Annotated

from pydantic import Field

from openevolve_lite.section import Section

Count = Annotated[int, Field(ge=0)]


class PromptSettings(Section):
    system_message: str | None = None
    template_dir: str | None = None
    num_top_programs: Count = 3
    num_diverse_programs: Count = 2
    include_artifacts: bool = True
    opponent_names: bool = True
    max_characters: Annotated[int, Field(ge=1000)] = 48_000
