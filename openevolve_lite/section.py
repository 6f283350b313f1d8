"""The base of every section of the config."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """Frozen, so that it can key a cache. Unknown keys are reported when the file is loaded."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)
