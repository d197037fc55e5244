"""A user's formula, checked: it is parsed, and written again from known commands in a form that TeX accepts."""

import re
import unicodedata

from gdcheck.reporting.paper.commands import ACCENTS, COLUMNS, DELIMITERS, OPERANDS, OPERATORS, SIZES, SYMBOLS, WORDS
from gdcheck.reporting.paper.tex_text import escaped

_LONGEST, _DEEPEST = 4_000, 12
_TOKEN = re.compile(r"\\operatorname\*|\\(?:begin|end) ?\{[a-zA-Z*]*\}|\\[a-zA-Z]+|\\.|.")
_PLAIN = re.compile(r"[a-zA-Z0-9+\-*/=<>()\[\]|.,:;!?~@]")
_SYNONYMS = {r"\lt": "<", r"\gt": ">", r"\coloneqq": ":=", r"\bm": r"\boldsymbol", r"\mathscr": r"\mathcal"}


class Unfit(ValueError):
    """Why a formula cannot be handed to TeX."""


def checked(latex: str) -> str:
    if len(latex) > _LONGEST:
        raise Unfit(f"it has over {_LONGEST:,} characters")
    return _Parser(re.sub(r"\s+", " ", unicodedata.normalize("NFC", latex))).row({""})[0].lstrip()


class _Parser:
    def __init__(self, latex: str, depth: int = 0) -> None:
        self.tokens, self.depth = _TOKEN.findall(latex)[::-1], depth

    def take(self) -> str:
        """The next token that is not a space, or nothing at the end."""
        while self.tokens and self.tokens[-1] == " ":
            self.tokens.pop()
        return self.tokens.pop() if self.tokens else ""

    def takes(self, token: str) -> bool:
        found = self.take()
        self.tokens += [found] * (found != token)
        return found == token

    def row(self, ends: set[str]) -> tuple[str, str]:
        """What stands before one of `ends`, and that end."""
        written, atom, scripts = "", "", ""
        while True:
            written += " " * (self.tokens[-1:] == [" "])
            if (token := self.take()) in ends:
                return written, token
            if token in ("_", "^", "'"):
                if not re.fullmatch(r"_?'*\^?|'*\^?_", scripts + token):
                    raise Unfit("it has a double subscript or superscript")
                # TeX drops the braces around a lone accented letter, whose own scripts would then be doubled.
                apart = not scripts and re.search("[_^']", atom) and ACCENTS & {*_TOKEN.findall(atom)}
                written = written.rstrip() + " " * written.rstrip().endswith("\\") + "{}" * bool(apart)
                written += token + ("" if token == "'" else self.operand(bare=True))
                scripts += token
            elif token in (r"\limits", r"\nolimits") and (atom.strip() in OPERATORS or atom.startswith(r"\mathop")):
                written += f"{token} "
            else:
                atom, scripts = self.atom(token), ""
                written += " " * bool(re.search(r"\\[a-zA-Z]+$", written) and atom[:1].isalpha()) + atom

    def operand(self, bare: bool = False) -> str:
        token = self.take()
        atom = self.atom(token)
        return atom if token == "{" or (bare and atom.isalnum()) else f"{{{atom}}}"

    def atom(self, token: str) -> str:
        self.depth += 1
        if self.depth > _DEEPEST:
            raise Unfit("it is nested too deeply")
        written = self._atom(_SYNONYMS.get(token, token))
        self.depth -= 1
        return written

    def _atom(self, token: str) -> str:
        if token in SYMBOLS or token == ":=" or _PLAIN.fullmatch(token):
            return token
        if token == "{":
            return f"{{{self.row({'}'})[0]}}}"
        if token in OPERANDS:
            optional = token in (r"\sqrt", r"\xrightarrow", r"\xleftarrow") and self.takes("[")
            token_and_option = f"{token}[{{{self.row({']'})[0]}}}]" if optional else token
            return token_and_option + "".join(self.operand() for _ in range(OPERANDS[token]))
        if token in SIZES:
            return token + self.delimiter()
        if token == r"\left":
            written = ""
            while token != r"\right":
                written += token + self.delimiter()
                inside, token = self.row({r"\middle", r"\right"})
                written += f" {inside.lstrip()}"
            return written + token + self.delimiter()
        if token in WORDS:
            return f"{token}{{{self.words()}}}"
        if token == r"\substack" and self.takes("{"):
            return rf"\substack{{{self.cells(1, '}')}}}"
        if token.startswith(r"\begin") and token.endswith("}"):
            return self.environment(token[token.index("{") + 1 : -1])
        if token and not token.isascii() and len(token) == 1:
            symbol = re.fullmatch(r"\\ensuremath\{(\\[a-zA-Z]+|-)\}", escaped(token))
            return symbol[1] if symbol and symbol[1] not in OPERANDS else rf"\text{{{escaped(token)}}}"
        if re.fullmatch(r"\\[a-zA-Z]+", token) and token not in (r"\right", r"\middle", r"\limits", r"\nolimits"):
            raise Unfit(f"{token} is not a known command of amsmath or amssymb")
        raise Unfit(f"{token} is out of place" if token else "it ends too soon")

    def delimiter(self) -> str:
        if (token := self.take()) not in DELIMITERS:
            raise Unfit(f"{token or 'its end'} stands where a bracket should")
        return token

    def braced(self) -> list[str]:
        if not self.takes("{"):
            raise Unfit("an opening brace is missing")
        tokens: list[str] = []
        while self.tokens and (self.tokens[-1] != "}" or tokens.count("{") > tokens.count("}")):
            tokens.append(self.tokens.pop())
        if not self.takes("}"):
            raise Unfit("it ends too soon")
        return tokens

    def words(self) -> str:
        inner, written = _Parser("".join(self.braced()), self.depth), ""
        while inner.tokens:
            if (token := inner.tokens.pop()) == "$":
                written += f"${inner.row({'$'})[0] or '{}'}$"
            elif token in (" ", "~", r"\ ", r"\,", r"\%", r"\&", r"\#", r"\_", r"\$", r"\{", r"\}", "{", "}"):
                written += token if token not in "{}" else "{}"
            elif token.startswith("\\"):
                raise Unfit(f"{token} stands among words")
            else:
                written += escaped(token)
        return written

    def environment(self, name: str) -> str:
        layout = "".join(self.braced()).replace(" ", "") if name == "array" else ""
        columns = len(layout.replace("|", "")) if re.fullmatch("[lcr|]+", layout) else COLUMNS.get(name)
        if not columns:
            raise Unfit(f"the environment {name} is not known")
        end = rf"\end{{{name}}}"
        return rf"\begin{{{name}}}{f'{{{layout}}}' * bool(layout)}{self.cells(columns, end)}{end}"

    def cells(self, columns: int, end: str) -> str:
        written, token, filled = "", "", 0
        while token != end:
            filled = filled + 1 if token == "&" else 1
            if filled > columns:
                raise Unfit("a row has too many columns")
            cell, token = self.row({"&", "\\\\", end})
            written += "{}" * cell.lstrip().startswith(("[", "*")) + cell + token * (token != end)  # not an option
        return written
