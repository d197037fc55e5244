"""Writing files so that a crash leaves the old or the new one, and reading the JSON that gdcheck wrote."""

import contextlib
import hashlib
import itertools
import json
import os
import re
import time
from pathlib import Path
from typing import Any

from gdcheck.errors import InputError

FORMAT = 1


def write_atomically(path: Path, content: str | bytes) -> None:
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.unlink(missing_ok=True)  # in a folder from someone else, it may be a link to another file
        with partial.open("wb") as stream:
            stream.write(content if isinstance(content, bytes) else content.encode(errors="backslashreplace"))
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def read_stored(path: Path, what: str, key: str) -> dict[str, Any]:
    """A JSON file that gdcheck wrote. Files of this kind are told from others by `key`."""
    try:
        stored = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    version = stored.get("format") if isinstance(stored, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"{path}: has format {version}, from a later gdcheck; this one reads format {FORMAT}")
    if version != FORMAT or key not in stored:
        raise InputError(f"{path}: not a gdcheck {what}")
    return stored


def new_earlier_folder(folder: Path) -> Path:
    """Where to keep files of `folder` that are about to be replaced. It is not made yet."""
    stamp = time.strftime("%Y-%m-%d_%H-%M-%S")
    names = (f"{stamp}{f'_{number}' * (number > 1)}" for number in itertools.count(1))
    return next(path for name in names if not (path := folder / "earlier" / name).exists())


def file_stem(name: str) -> str:
    """A claim's id as a file's name, on any file system and in any shell. Distinct ids give distinct names."""
    if re.fullmatch(r"[\w.-]+", name) and len(name.encode()) <= 200:
        return name
    readable = re.sub(r"[^\w.=-]+", "_", name, flags=re.ASCII).strip("_")
    return f"{readable[:120]}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"


_ABSOLUTE_PATH = re.compile(
    r"""(?<=')/[^'\n]*/[^'\n]*(?=')|(?<=")/[^"\n]*/[^"\n]*(?=")|(?<![^\s(\[=:,])(?:/[\w.@+~-]+){2,}"""
)


def without_folders(message: str) -> str:
    """For a message that is stored, and so may be passed on: each absolute path becomes a file's name."""
    return _ABSOLUTE_PATH.sub(lambda path: Path(path[0]).name, message)
