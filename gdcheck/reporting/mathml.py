"""LaTeX as MathML, which browsers typeset by themselves. A formula is a user's text: only known markup gets out."""

import functools
import html
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element

from markupsafe import Markup, escape

_LONGEST = 4_000  # characters
_MACRO = re.compile(r"\\(def|newcommand|newenvironment)(?![a-zA-Z])")  # a few of these expand to gigabytes
_WORDS = re.compile(r"\\text\{(?:[^{}$]|\$[^$]*\$)*\}")  # the converter does not know that they may hold $formulas$
_TOKENS = {"mi", "mn", "mo", "mtext", "mspace"}
_ROWS = {"mrow", "mstyle", "mpadded", "mphantom", "menclose", "msqrt", "mtable", "mtr", "mtd"}
_OPERANDS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "munder": 2, "mover": 2, "msubsup": 3, "munderover": 3}
_ATTRIBUTES = re.compile(
    "accent|columnalign|displaystyle|form|largeop|linethickness|[lr]space|mathvariant|m(ax|in)size|movablelimits"
    "|scriptlevel|stretchy|width"
)
_VALUE = re.compile(r"[a-z-]+|-?\d(\.\d+)?[a-z]{0,2}")  # a keyword, or a small length
_PRIMES = set("\N{PRIME}\N{DOUBLE PRIME}\N{TRIPLE PRIME}")
_RELATIONS = set("=<>≤≥≠≈⇒⟹⇔⟺")
_SIGNS = set("+\N{MINUS SIGN}")
_PHONE = 19  # ems that fit on one
_WIDEST = 48  # ems: a piece that is wider would be too small to read on paper
Row = list[Element]


class Formula(NamedTuple):
    clauses: list[list[list[Markup]]]  # of sides, of terms: a line breaks between the largest parts that it can
    ems: int  # the width of its widest term, rounded up to one of the page's classes, which shrink it to fit


@functools.lru_cache(1024)
def typeset(latex: str) -> Formula | None:
    """None if the formula does not parse."""
    try:
        clauses = [[*map(_terms, _cut(row, _is_side_start))] for row in _cut(_parsed(latex), _is_clause_start)]
        widest = max(_width(term) for clause in clauses for side in clause for term in side)
        markup = [[[_math(term, ' displaystyle="true"') for term in side] for side in clause] for clause in clauses]
    except Exception:  # the converter's errors have no common base
        return None
    return (
        Formula(markup, next(ems for ems in (_PHONE, 24, 32, _WIDEST) if widest <= ems)) if widest <= _WIDEST else None
    )


@functools.lru_cache(1024)
def inline(latex: str) -> Markup:
    if re.fullmatch("[a-zA-Z]", latex):  # most are, and a page has thousands
        return Markup(f"<var>{latex}</var>")
    try:
        return _math(_parsed(latex))
    except Exception:
        return Markup('<code class="latex">{}</code>').format(latex)


def mixed(text: str) -> Markup:
    """Words, with formulas between dollar signs."""
    return Markup().join(inline(part) if i % 2 else part for i, part in enumerate(re.split(r"\$([^$]+)\$", text)))


def _parsed(latex: str) -> Row:
    from latex2mathml.converter import convert_to_element  # slow to import, and users' claims often have no formula

    braces = re.sub(r"\\.", "", latex)
    if len(latex) > _LONGEST or _MACRO.search(latex) or braces.count("{") != braces.count("}"):
        raise ValueError("not fit to parse")
    latex = _WORDS.sub(lambda words: re.sub(r"(?<!\\)\$(.*?)\$", r"}\1\\text{", words[0]), latex)
    return list(convert_to_element(latex, display="block")[0])


def _cut(row: Row, is_start: Callable[[Row, Element], bool], in_brackets: bool = False) -> list[Row]:
    pieces: list[Row] = [[]]
    depth = 0
    for element in row:
        if pieces[-1] and (in_brackets or depth == 0) and is_start(pieces[-1], element):
            pieces.append([])
        depth += (_text(element) in set("([{")) - (_text(element) in set(")]}"))
        pieces[-1].append(element)
    return pieces


def _is_clause_start(before: Row, _: Element) -> bool:
    return before[-1].tag == "mspace" and before[-1].get("width") in ("1em", "2em")


def _is_side_start(before: Row, element: Element) -> bool:
    return _text(element) in _RELATIONS and len(before) > 2


def _is_term_start(before: Row, element: Element) -> bool:
    """Never within a product, whose first part would pass for a whole side."""
    return _text(element) in _SIGNS and (before[-1].tag != "mo" or _text(before[-1]) in set(")]|‖!"))


def _terms(side: Row) -> list[Row]:
    terms = _cut(side, _is_term_start) if _width(side) > _PHONE else [side]
    terms = [
        part
        for term in terms
        for part in (_cut(_opened(term), _is_term_start, in_brackets=True) if _width(term) > 24 else [term])
    ]
    for term in terms:
        if _text(term[0]) in _RELATIONS or (_text(term[0]) in _SIGNS and term is not terms[0]):
            term[0].set("form", "infix")
    return terms


def _opened(row: Row) -> Row:
    """Without the elements that hold a wide \\left( ... \\right) together. Its brackets get a fixed size."""
    opened: Row = []
    for element in row:
        if element.tag == "mrow" and len(element) > 2 and element[0].get("fence") and _width([element]) > _PHONE / 2:
            for bracket in (element[0], element[-1]):
                bracket.attrib |= {"minsize": "2.4em", "maxsize": "2.4em"}
            opened += _opened(list(element))
        else:
            opened.append(element)
    return opened


def _width(row: Iterable[Element], spaced: bool = True) -> float:
    """In ems, roughly. Signs have no space around them in a subscript."""
    total = 0.0
    for element in row:
        text, is_scripted = _text(element), element.tag in ("msub", "msup", "msubsup")
        parts = [_width([part], spaced and not is_scripted) for part in element]
        if is_scripted:
            total += _width([element[0]], spaced) + 0.7 * max(parts[1:]) + 0.1
        elif element.tag in ("mfrac", "munder", "mover", "munderover", "mtable"):
            total += max(parts, default=0) + 0.15
        elif text in _RELATIONS | _SIGNS | set("∑∏∫"):
            total += 0.8 + 0.55 * spaced
        else:
            total += sum(parts) + sum(
                0.4 if c in "()[]|,.! \xa0" else 0.6 if c.islower() or c.isdigit() else 0.9 for c in text
            )
            total += {"mspace": 0.4, "msqrt": 1, "mtd": 1}.get(element.tag, 0)
    return total


def _math(row: Row, attributes: str = "") -> Markup:
    return Markup(f"<math{attributes}>{''.join(map(_markup, row))}</math>")


def _markup(element: Element) -> str:
    """Written here, because the converter's own serialiser unescapes its text."""
    tag, text = element.tag, _text(element)
    if tag not in _TOKENS | _ROWS and len(element) != _OPERANDS[tag]:
        raise ValueError(f"{tag} lacks an operand")
    if tag == "mrow" and len(element) == 1:
        return _markup(element[0])
    if tag == "mi" and re.match(r"\\[a-zA-Z]", text):
        raise ValueError(f"unknown command {text}")
    if tag in ("msup", "msubsup") and _text(element[-1]) in _PRIMES:  # the glyph is raised already
        primed = f"<mrow>{_markup(element[0])}<mtext>{_text(element[-1])}</mtext></mrow>"
        return primed if tag == "msup" else f"<msub>{primed}{_markup(element[1])}</msub>"
    attributes = {
        name: value for name, value in element.items() if _ATTRIBUTES.fullmatch(name) and _VALUE.fullmatch(value)
    }
    if attributes.get("mathvariant", "normal") != "normal":
        text = "".join(_styled(letter, attributes["mathvariant"]) for letter in text)
    if tag in ("mi", "mo") and re.fullmatch("[a-zA-Z]{2,}", text):  # log, max: a thin space on each side, as in TeX
        tag, attributes = "mo", attributes | {"lspace": ".15em", "rspace": ".15em"}
    elif text in set("()[]") and attributes == {"stretchy": "false"}:  # the same, and shorter
        tag, attributes = "mtext", {}
    elif tag == "mi" and text in (":", ";"):
        tag = "mo"
    elif text in ("|", "‖", "/") and "minsize" not in attributes:
        attributes |= {"lspace": "0", "rspace": "0"}
    opening = "".join(f' {name}="{value}"' for name, value in attributes.items())
    return f"<{tag}{opening}>{escape(text)}{''.join(map(_markup, element))}</{tag}>"


def _text(element: Element) -> str:
    return _unescaped(element.text or "")


@functools.lru_cache(1024)
def _unescaped(text: str) -> str:
    return re.sub(r"&#x[0-9A-Fa-f]{1,6};", lambda code: html.unescape(code[0]), text)


def _styled(letter: str, variant: str) -> str:
    """Chromium ignores mathvariant, and expects Unicode's mathematical alphabets."""
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    for prefix in ("MATHEMATICAL ", ""):
        try:
            return unicodedata.lookup(f"{prefix}{variant.upper()} {name}")
        except KeyError:
            continue
    return letter
