"""Anybody's text as ASCII that TeX prints, and does not obey."""

import functools
import re
import unicodedata

from pylatexenc.latexencode import get_builtin_uni2latex_dict

from gdcheck.reporting.paper.commands import LETTERS, OPERANDS, SYMBOLS, T1_LETTERS
from gdcheck.terminal import printable

# Other engines than pdfTeX set the character itself, if their font has it.
FOREIGN = r"\gdchar"
FOREIGN_DEFINITION = (
    r'\def\gdchar#1{\ifnum\ifdefined\Umathcode\iffontchar\font"#1 1\else0\fi\else0\fi=1 \char"#1 \else[U+#1]\fi}'
)
_OURS = {
    "|": r"\textbar",  # in the default encoding, a dash
    '"': r"\texttt{\char34}",  # a command in many of babel's languages
    "\N{MINUS SIGN}": r"\ensuremath{-}",
    "\N{MULTIPLICATION SIGN}": r"\ensuremath{\times}",
    "\N{PRIME}": r"\ensuremath{'}",
    "\N{GREEK SMALL LETTER MU}": r"\ensuremath{\mu}",
    "\N{MICRO SIGN}": r"\ensuremath{\mu}",
    "\N{RIGHTWARDS ARROW}": r"\ensuremath{\to}",
    "\N{LEFTWARDS ARROW}": r"\ensuremath{\gets}",
} | {comma: rf"\textcommabelow{{{letter}}}" for comma, letter in zip("ȘșȚț", "SsTt")}
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=[`!?])(?=`)|(?<=')(?=')|(?<=,)(?=,)")


def escaped(text: object) -> str:
    letters = unicodedata.normalize("NFC", printable(" ".join(str(text).split())))
    return _LIGATURE.sub("{}", "".join(map(_character, letters)))


@functools.cache
def _character(character: str) -> str:
    if character in _OURS:
        return _closed(_OURS[character])
    latex = get_builtin_uni2latex_dict().get(ord(character), character)
    used = set(re.findall(r"\\(?:[a-zA-Z]+|.)", latex))
    known = (SYMBOLS | {*OPERANDS, r"\ensuremath"}) if latex.startswith(r"\ensuremath") else LETTERS | T1_LETTERS
    if not latex.isascii() or not used <= known or unicodedata.combining(character):
        return f"{FOREIGN}{{{ord(character):04X}}}"
    return rf"{{\fontencoding{{T1}}\selectfont{latex}}}" if used & T1_LETTERS else _closed(latex)


def _closed(latex: str) -> str:
    """A command must not run into the next letter, or swallow the next space."""
    return f"{latex}{{}}" if re.search(r"\\[a-zA-Z]+$", latex) else latex
