"""A counterexample as LaTeX, to be read with \\input. Its text comes from anybody, and none of it is obeyed."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from gdcheck.notation import symbols_of
from gdcheck.reporting.case_sheet import Sheet, Table, counterexample_sheet
from gdcheck.reporting.failure_text import sides
from gdcheck.reporting.numerals import clipped
from gdcheck.reporting.paper.tex_formula import Unfit, checked
from gdcheck.reporting.paper.tex_text import FOREIGN, FOREIGN_DEFINITION, escaped
from gdcheck.wording import failing_part

_HEAD = r"""% A counterexample, written by `gdcheck replay`. It needs \usepackage{amsmath,amssymb,graphicx}.
\par\begingroup
\providecommand\resizebox[3]{#3}% without graphicx, a wide table is not shrunk
\def\gdfit#1{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}"""
_ROOM = 200  # payoffs
_EXACT, _ROUNDED = 10, 7  # digits
_LONGEST = 5_000  # characters of one text
_NUMBER = re.compile(r"((?:\bt = )?\N{MINUS SIGN}?[0-9]+(?:\.[0-9]+)?(?:e[-+\N{MINUS SIGN}]?[0-9]{1,4})?)")


class Fragment:
    """`standing` says what the replay found. `figure` holds the paths at which TeX is to look for one."""

    def __init__(self, stored: dict[str, Any], standing: str, figure: Sequence[str] = ()) -> None:
        self.remarks: list[str] = []  # on what is not set as the user wrote it
        claim = stored.get("claim") or {}
        sheet = counterexample_sheet(stored, _ROOM, _EXACT)
        if rounded := sheet != counterexample_sheet(stored, _ROOM, 15):
            sheet = counterexample_sheet(stored, _ROOM, _ROUNDED)
        standing += f" The numbers above are rounded to {_ROUNDED} digits or more." * rounded
        parts = [*self._claim(claim), *_case(sheet), _failure(stored, standing), *_figure(claim, figure)]
        body = "\n\n".join(parts)
        if foreign := f"{FOREIGN}{{" in body:
            self.remarks.append("pdfLaTeX lacks some of the characters, and prints their codes, such as [U+4E2D]")
        self.text = "\n".join([_HEAD, *[FOREIGN_DEFINITION] * foreign, "", body, r"\par\endgroup", ""])

    def _claim(self, claim: dict[str, Any]) -> Iterator[str]:
        source = f"; {_text(claim['source'])}" if claim.get("source") else ""
        yield _paragraph(
            "Expected" if claim.get("kind") == "contract" else "Claim",
            rf"(\texttt{{{_text(claim.get('id', ''))}}}{source}) {_text(claim.get('statement'))}",
        )
        if claim.get("formula"):
            yield _centred(_wrapped(self._formula(claim["formula"], r"\displaystyle ")))
        meanings = [f"{self._formula(symbol)}: {self._mixed(meaning)}" for symbol, meaning in symbols_of(claim).items()]
        if meanings:
            yield _paragraph("Notation", "; ".join(meaning.rstrip(".") for meaning in meanings) + ".")

    def _formula(self, latex: str, style: str = "") -> str:
        try:
            return f"${style}{checked(latex) or '{}'}$"
        except Unfit as reason:
            self.remarks.append(f"the formula {clipped(latex, 40)} is set as text: {reason}")
            return rf"\texttt{{{_text(latex)}}}"

    def _mixed(self, text: str) -> str:
        """Words, with formulas between dollar signs."""
        parts = re.split(r"\$([^$]+)\$", text)
        return "".join(self._formula(part) if i % 2 else _words(part) for i, part in enumerate(parts))


def _case(sheet: Sheet) -> Iterator[str]:
    yield _paragraph("The game", _text(f"{sheet.title}{', ' * bool(sheet.title)}{sheet.size}. {sheet.reading}"))
    if sheet.payoffs:
        yield _centred("\\hspace{1em}\\allowbreak\n".join(map(_table, sheet.payoffs)))
    for name, words in sheet.parameters:
        yield _paragraph(name.capitalize(), f"{_text(words).rstrip('.')}.")
    yield _paragraph("The start", "It is at rest." if sheet.at_rest else _text(sheet.start_reading)) + r"\nopagebreak"
    yield _centred(_table(sheet.start))
    if sheet.facts:
        yield _paragraph(
            "Also given", "; ".join(f"{_text(name)} = {_text(value)}" for name, value in sheet.facts) + "."
        )


def _failure(stored: dict[str, Any], standing: str) -> str:
    failure = stored.get("failure") or {}
    told, part = sides(stored), failing_part(failure)
    diagnosis = f"Diagnosis: {_text(stored['diagnosis'])}" if stored.get("diagnosis") else ""
    sentences = (
        part and rf"\emph{{{_text(part).rstrip('.')}}}.",
        _numbers(told.sentence) if told else "",
        diagnosis,
        _text(standing),
    )
    return _paragraph("In doubt" if stored.get("doubt") else "What fails", " ".join(filter(None, sentences)))


def _figure(claim: dict[str, Any], paths: Sequence[str]) -> Iterator[str]:
    if not paths:
        return
    *others, last = paths
    include = r"\gdfit{\includegraphics{%s}}"
    picture = include % last
    for path in others:
        picture = f"\\IfFileExists{{{path}}}{{{include % path}}}{{{picture}}}"
    caption = rf"\caption{{The counterexample to \texttt{{{_text(claim.get('id', ''))}}}.}}"
    yield "\n".join([r"\begin{figure}[htbp]", r"\centering", picture, caption, r"\end{figure}"])


def _table(table: Table) -> str:
    """Each cell is in braces, since a label that starts with [ or * would be an option of the line break."""
    rows = [[*map(_text, table.head)], *([_text(row[0]), *map(_numbers, row[1:])] for row in table.rows)]
    head, *lines = (" & ".join([f"{{{first}}}", *rest]) + r" \\" for first, *rest in rows)
    caption = [rf"\multicolumn{{{len(table.head)}}}{{l}}{{{_text(table.caption)}}} \\"] * bool(table.caption)
    begin = rf"\gdfit{{\begin{{tabular}}{{l|{'c' * (len(table.head) - 1)}}}"
    return "\n".join([begin, *caption, rf"{head} \hline", *lines, r"\noalign{\smallskip}\end{tabular}}"])


def _paragraph(heading: str, latex: str) -> str:
    return _wrapped(rf"\smallskip\noindent\textbf{{{heading}.}} {latex}")


def _centred(latex: str) -> str:
    return f"\\begin{{center}}\n{latex}\n\\end{{center}}"


def _wrapped(latex: str) -> str:
    return textwrap.fill(latex, 110, break_long_words=False, break_on_hyphens=False)


def _text(text: object) -> str:
    return escaped(clipped("" if text is None else text, _LONGEST))


def _words(text: str) -> str:
    """Unlike `escaped`, it keeps the spaces at the ends."""
    return re.sub(r"\s+|(\S+)", lambda found: escaped(found[1]) if found[1] else " ", text)


def _numbers(text: str) -> str:
    """Of a text in which 1e-5 is a number."""

    def typeset(number: str) -> str:
        digits, _, power = number.replace("\N{MINUS SIGN}", "-").partition("e")
        return rf"${digits} \times 10^{{{int(power)}}}$" if power else f"${digits}$"

    parts = _NUMBER.split(clipped(text, _LONGEST))
    return "".join(typeset(part) if i % 2 else _words(part) for i, part in enumerate(parts))
