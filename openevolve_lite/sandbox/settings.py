"""The limits on a child, and what it may reach."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import Field

from openevolve_lite.section import Section


class SandboxSettings(Section):
    """The config's `sandbox:` section. The four grants act only through an `Access`."""

    enabled: bool = True
    memory_mb: int = Field(default=512, ge=1, le=1 << 30)
    output_kb: int = Field(default=64, ge=1)
    read: tuple[str, ...] = ()
    write: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    network: bool = False


@dataclass(frozen=True)
class Access:
    """What one child may do beyond computing. A folder's grant covers all that is beneath it."""

    read: Sequence[str | Path] = ()
    write: Sequence[str | Path] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    network: bool = False
    subprocesses: bool = False
    cwd: str | Path | None = None
    # Folders in which it may see the names, as an import must, but open no file.
    browse: Sequence[str | Path] = ()
    # Whether the end of what it prints is kept, as `Child.output`. Otherwise all is dropped.
    keeps_output: bool = False

    @property
    def needs_files(self) -> bool:
        """Subprocesses need their programs, and the network needs the resolver's files."""
        return bool(self.read or self.write or self.browse or self.network or self.subprocesses)


# For a child that can do with what its zygote has imported, so that seccomp alone can hold it.
NO_FILES = Access()
