"""The files that `gdcheck replay` writes for a paper. They land among an author's own, so none is replaced unasked."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gdcheck.errors import InputError, if_damaged
from gdcheck.storage import write_atomically
from gdcheck.terminal import echo

_FIT_FOR_TEX = re.compile(r"[\w.,+=@()/-]+( [\w.,+=@()/-]+)*")


@dataclass(frozen=True)
class PaperFiles:
    latex: Path | None
    figure: Path | None
    overwrite: bool

    @classmethod
    def named(cls, latex: str | None, figure: str | None, overwrite: bool) -> "PaperFiles":
        if overwrite and latex is None and figure is None:
            raise InputError("--overwrite: is about the files of --latex and --figure; give one of those")
        return cls(_path("--latex", latex, ".tex"), _path("--figure", figure, ".pdf", ".svg", ".png"), overwrite)

    @property
    def wanted(self) -> bool:
        return bool(self.latex or self.figure)

    def write(self, file: Path, stored: dict[str, Any], fails: bool | None, standing: str) -> None:
        """`standing` says how sure the failure is."""
        if not self.wanted:
            return
        if fails is False:
            echo("gdcheck: this case is no counterexample, so nothing was written", err=True)
            return
        with if_damaged(file):
            contents, remarks = self._contents(stored, standing)
        for path, content in contents.items():
            if os.path.lexists(path) and not self.overwrite and not _holds(path, content):
                raise InputError(f"{path}: exists, and nothing was written; give another name, or --overwrite")
        for remark in remarks:
            echo(f"gdcheck: {remark}", err=True)
        for path, content in contents.items():
            write_atomically(path, content)
            echo(f"Wrote {path}", err=True)

    def _contents(self, stored: dict[str, Any], standing: str) -> tuple[dict[Path, bytes], list[str]]:
        contents, remarks = {}, []
        if self.latex:
            from gdcheck.reporting.paper.fragment import Fragment

            fragment = Fragment(stored, standing, places := self._figure_places())
            contents[self.latex], remarks = fragment.text.encode(), fragment.remarks
            if self.figure and not places:
                remarks.append("the fragment does not include the figure: LaTeX needs a PDF or PNG with a plain name")
        if self.figure:
            from gdcheck.reporting.paper.figure import figure_bytes

            contents[self.figure] = figure_bytes(stored, self.figure.suffix.lower()[1:])
        return contents, remarks

    def _figure_places(self) -> list[str]:
        """TeX looks from where it runs, which is most likely here or in the fragment's folder."""
        if not self.latex or not self.figure or self.figure.suffix not in (".pdf", ".png"):
            return []
        here, beside = (Path(os.path.relpath(self.figure, folder)).as_posix() for folder in (".", self.latex.parent))
        places = dict.fromkeys([beside] if here.startswith("../") else [here, beside])  # which would name our folders
        return [place for place in places if _FIT_FOR_TEX.fullmatch(place)]


def _path(option: str, name: str | None, *endings: str) -> Path | None:
    if name is None:
        return None
    path = Path(os.path.expanduser(name))  # noqa: PTH111  Path.expanduser raises on an unknown user
    if path.suffix.lower() not in endings:
        raise InputError(f"{option} {name}: the name must end in {' or '.join(endings)}")
    if os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113  Path's raise on a name that is too long
        raise InputError(f"{option} {name}: is not a regular file")
    return path


def _holds(path: Path, content: bytes) -> bool:
    try:
        return not path.is_symlink() and path.stat().st_size == len(content) and path.read_bytes() == content
    except OSError:
        return False
