"""Text files as users save them."""

from pathlib import Path

from openevolve_lite.errors import UsageError

MAX_SOURCE_BYTES = 1 << 20


def read_text(path: Path, limit: int = MAX_SOURCE_BYTES) -> str:
    """The file's UTF-8 text, without a BOM and with plain line ends."""
    try:
        if path.stat().st_size > limit:
            raise UsageError(f"{path} is larger than the limit of {limit:,} bytes.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
