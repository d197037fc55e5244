"""LaTeX as MathML, which browsers typeset by themselves. A formula is a user's text: only known markup gets out."""

import html
import re
import unicodedata
from xml.etree.ElementTree import Element

from markupsafe import Markup, escape

_LONGEST = 4_000  # characters
_MACRO = re.compile(r"\\(def|newcommand|newenvironment)(?![a-zA-Z])")  # a few of these expand to gigabytes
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


def typeset(latex: str) -> list[Markup] | None:
    """One <math> element for each piece that may start a line. None if the formula does not parse."""
    from latex2mathml.converter import convert_to_element  # slow to import, and users' claims often have no formula

    braces = re.sub(r"\\.", "", latex)
    if len(latex) > _LONGEST or _MACRO.search(latex) or braces.count("{") != braces.count("}"):
        return None
    try:
        pieces = _pieces(convert_to_element(latex, display="block")[0])
        return [Markup(f'<math displaystyle="true">{"".join(map(_markup, piece))}</math>') for piece in pieces]
    except Exception:  # the converter's errors have no common base
        return None


def _pieces(row: Element) -> list[list[Element]]:
    """Cut before each relation, and after each \\quad, outside brackets."""
    pieces: list[list[Element]] = [[]]
    depth = 0
    for element in row:
        text = _text(element)
        depth += (text in set("([{")) - (text in set(")]}"))
        if depth == 0 and text in _RELATIONS and len(pieces[-1]) > 2:
            pieces.append([])
        pieces[-1].append(element)
        if depth == 0 and element.tag == "mspace" and element.get("width") in ("1em", "2em"):
            pieces.append([])
    return [piece for piece in pieces if piece]


def _markup(element: Element) -> str:
    """Written here, because the converter's own serialiser unescapes its text."""
    tag, text = element.tag, _text(element)
    if tag not in _TOKENS | _ROWS and len(element) != _OPERANDS[tag]:
        raise ValueError(f"{tag} lacks an operand")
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
    elif tag == "mi" and text in (":", ";"):
        tag = "mo"
    elif text in ("|", "‖", "/") and "minsize" not in attributes:
        attributes |= {"lspace": "0", "rspace": "0"}
    opening = "".join(f' {name}="{value}"' for name, value in attributes.items())
    return f"<{tag}{opening}>{escape(text)}{''.join(map(_markup, element))}</{tag}>"


def _text(element: Element) -> str:
    return re.sub(r"&#x[0-9A-Fa-f]{1,6};", lambda code: html.unescape(code[0]), element.text or "")


def _styled(letter: str, variant: str) -> str:
    """Chromium ignores mathvariant, and expects Unicode's mathematical alphabets."""
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    for prefix in ("MATHEMATICAL ", ""):
        try:
            return unicodedata.lookup(f"{prefix}{variant.upper()} {name}")
        except KeyError:
            continue
    return letter
