"""What a result rests on besides the claim's own file: gdcheck's code, imported modules and data files.

Each has a name that means the same on another day or machine, and a digest of its content.
"""

import contextlib
import functools
import hashlib
import importlib.util
import os
import sys
import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

MISSING = "missing"
_OWN = ("gdcheck", "gdcheck_properties")
# Large, and a result is as good with one release of these as with another.
_NUMERICAL = ("numpy", "scipy", "numba", "llvmlite", "mpmath", "gmpy2", "flint", "hypothesis", "matplotlib")

_opened: dict[str, bool] | None = None  # while recording: each path, and whether it was only read


@functools.cache
def _own_folders() -> list[Path]:
    return [Path(spec.origin).parent for name in _OWN if (spec := importlib.util.find_spec(name)) and spec.origin]


def own_code() -> str:
    """The digest of gdcheck and its catalogue. The version would not tell a checkout from the release."""
    return _digest(file for folder in _own_folders() for file in _sources(folder))


@functools.cache
def _library_folders() -> tuple[str, ...]:
    folders = [*(sysconfig.get_path(name) for name in ("stdlib", "platstdlib")), *_own_folders()]
    return (*(f"{folder}{os.sep}" for folder in folders), "<frozen ", "/proc/", "/sys/", "/dev/")


def is_library(path: str) -> bool:
    """Not the user's to edit."""
    return path.startswith(_library_folders()) or "site-packages" in path or "dist-packages" in path


def _is_library_loading() -> bool:
    """What a library reads while it is imported is its own affair: settings, caches, lists of plugins."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if not is_library(frame.f_code.co_filename):
            return False
        if frame.f_code.co_name == "<module>":
            return True
    return False


class Dependencies:
    """Those of one file of claims, which lies in `folder`."""

    def __init__(self, folder: Path, own_file: str | None = None) -> None:
        self.folder, self.digests = folder, dict[str, str]()
        self.modules: set[str] = set()  # the user's own that it was the first to import
        self._module_files = {own_file}  # which a warning or a traceback may read again
        self._written: set[str] = set()

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        global _opened
        if _opened is not None:
            yield
            return
        _listen()
        _opened, modules = (opened := dict[str, bool]()), list(sys.modules)
        try:
            yield
        finally:
            _opened = None
            if len(sys.modules) != len(modules):
                self._note_modules(set(sys.modules).difference(modules))
            self._note_files(opened)

    def _note_modules(self, names: set[str]) -> None:
        found = set()
        for name in names:
            package, spec = name.partition(".")[0], getattr(sys.modules[name], "__spec__", None)
            if package in (*_OWN, *_NUMERICAL, *sys.stdlib_module_names) or not (spec and spec.has_location):
                continue
            if is_library(spec.origin):
                found.add(f"package {package}")
            elif _is_on_search_path(name, spec.origin):  # any other is noted as a file
                found.add(f"module {name}")
                self.modules.add(name)
                self._module_files.add(spec.origin)
        self.digests |= {name: self.current(name) for name in found - self.digests.keys()}

    def _note_files(self, opened: dict[str, bool]) -> None:
        for path, only_read in opened.items():
            if "__pycache__" in path:
                if not path.endswith(".pyc"):
                    continue
                path = str(Path(path).parents[1] / f"{Path(path).name.partition('.')[0]}.py")
            if is_library(absolute := str(Path(path).absolute())) or absolute in self._module_files:
                continue
            name = f"neighbour {os.path.relpath(path, self.folder)}" if Path(path).is_absolute() else f"file {path}"
            if not only_read:  # a log or a cache, which is bound to change
                self._written.add(name)
                self.digests.pop(name, None)
            elif name not in self._written:
                self.digests[name] = self.current(name)

    def current(self, name: str) -> str:
        """The digest of what the name now stands for on this machine."""
        kind, _, what = name.partition(" ")
        if kind in ("file", "neighbour"):
            return _digest([Path(what) if kind == "file" else self.folder / what])
        spec = _find(what, [*sys.path, str(self.folder)])
        folders = (kind == "package" and spec and spec.submodule_search_locations) or ()
        files = [file for folder in folders for file in _sources(Path(folder))]
        return _digest(files or ([Path(spec.origin)] if spec and spec.origin else []))


def in_words(name: str) -> str:
    kind, _, what = name.partition(" ")
    return f"the {'file' if kind == 'neighbour' else kind} {what}"


def _is_on_search_path(name: str, file: str) -> bool:
    """As opposed to loaded from a path, under a name that another process could not look up."""
    specs = (finder.find_spec(name.partition(".")[0], None) for finder in sys.meta_path)
    top = next(filter(None, specs), None)
    return top is not None and (top.origin == file or top.submodule_search_locations is not None)


def _find(name: str, search_path: list[str]) -> ModuleSpec | None:
    """Without importing the packages that it is in."""
    package = name.rpartition(".")[0]
    if not package:
        with contextlib.suppress(ImportError, ValueError):
            return importlib.util.find_spec(name) or PathFinder.find_spec(name, search_path)
        return None
    outer = _find(package, search_path)
    folders = list(outer.submodule_search_locations or ()) if outer else []
    return PathFinder.find_spec(name.rpartition(".")[2], folders)


def _sources(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.py"), key=Path.as_posix)


def _digest(files: Iterable[Path]) -> str:
    parts = []
    for file in files:
        with contextlib.suppress(OSError):
            if file.is_file():
                status = file.stat()
                parts.append(_file_digest(file, (status.st_ino, status.st_ctime_ns, status.st_size)))
    return hashlib.sha256(b"".join(parts)).hexdigest()[:32] if parts else MISSING


@functools.lru_cache(4096)
def _file_digest(file: Path, _version: tuple[int, ...]) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


@functools.cache
def _listen() -> None:
    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and _opened is not None and not isinstance(arguments[0], int) and not _is_library_loading():
            path = os.fsdecode(arguments[0])
            _opened[path] = _opened.get(path, True) and not arguments[2] & (os.O_WRONLY | os.O_RDWR)

    _library_folders()  # sysconfig opens a file at first, and cannot be asked again while it does
    sys.addaudithook(hear)
