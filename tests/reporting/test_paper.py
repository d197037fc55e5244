"""What `gdcheck replay` writes for a paper, compiled by a real TeX and read back from the PDF."""

import contextlib
import json
import os
import random
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from pylatexenc.latexencode import get_builtin_uni2latex_dict

from gdcheck.claims.catalogue import catalogue
from gdcheck.reporting.paper import commands
from gdcheck.reporting.paper.figure import figure_bytes
from gdcheck.reporting.paper.fragment import Fragment
from gdcheck.reporting.paper.tex_formula import Unfit, checked
from gdcheck.reporting.paper.tex_text import FOREIGN_DEFINITION, escaped
from tests.counterexamples.finding import stored_of
from tests.reporting.folders import FORMAT_1, VIOLATED

PACKAGES = r"\usepackage{amsmath,amssymb,graphicx}"
SPECIAL = r"50% & $1 #2 {a} \input{secret} \end{document} <b|c> --d"


def typeset(folder, body, preamble=PACKAGES):
    """The text of the PDF, without white space."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")) and not os.environ.get("CI"):
        pytest.skip("pdflatex and pdftotext are not both on PATH")
    (folder / "main.tex").write_text(rf"\documentclass{{article}}{preamble}\begin{{document}}{body}\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "main.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=200)
    assert done.returncode == 0, done.stdout[-1500:]
    return "".join(subprocess.check_output(["pdftotext", "-raw", folder / "main.pdf", "-"], text=True).split())


def format_1():
    return json.loads((FORMAT_1 / VIOLATED).read_text())


def test_the_command_writes_a_fragment_that_includes_its_figure(cli, tmp_path):
    done = cli("replay", FORMAT_1 / VIOLATED, "--latex", "paper/case.tex", "--figure", "paper/my figure_1.pdf")
    assert done.status == 1
    assert "still fails" in done.out
    for folder, name in ((tmp_path, "paper/case"), (tmp_path / "paper", "case")):
        text = typeset(folder, rf"\input{{{name}}}")
        for words in ("Replicatordynamicsoforder2", "k=player", "confirmedwith50digits", "Thetwosides", "Figure1"):
            assert words in text
    assert "Overfull" not in (tmp_path / "main.log").read_text(errors="replace")


def test_every_kind_of_counterexample_is_typeset_and_drawn(tmp_path):
    large, many, crash = format_1(), format_1(), format_1()
    for stored, sizes in ((large, (40, 30)), (many, (2, 3, 2, 2, 2))):
        x0, payoffs = [[1 / m] * m for m in sizes], np.random.default_rng(0).normal(size=(len(sizes), *sizes))
        stored["case"] |= {"payoffs": payoffs.tolist(), "x0": x0, "derivatives": None}
        stored["orbit"] = {"times": [0, 1], "shares": [[x, x] for x in x0]}
    crash |= {"failure": {"label": "it raised"}, "orbit": None, "diagnosis": "It divides by 0."}
    kinds = [  # the case, words of its fragment, and words of its figure
        (stored_of("own_dynamics"), "ThedynamicsVanishing", "The two sides"),
        (stored_of("population_game"), "Populationgame", "Shares: Population"),
        (stored_of("zero_share"), "Onepopulationplaysitself", "action 3"),
        (stored_of("without_time"), "solvesnoorbitofthese", "left side"),
        (large, "Shown:100of1,200cells", "largest of 40"),
        (many, "Player5playsaction2", "The orbit: Player 2"),
        (crash, "Itdividesby0", "The start"),
    ]
    text = typeset(tmp_path, "".join(Fragment(stored, "").text for stored, _, _ in kinds))
    assert "Overfull" not in (tmp_path / "main.log").read_text(errors="replace")
    for stored, written, drawn in kinds:
        assert written in text
        assert drawn in "".join(ElementTree.fromstring(figure_bytes(stored, "svg")).itertext())


def test_a_users_text_stays_text(tmp_path):
    stored = format_1()
    sizes = [len(x) for x in stored["case"]["x0"]]
    actions = [["[1pt] 中", "*λ\n\n\x1b", *"cdef"][:m] for m in sizes]
    stored["labels"] = {"title": SPECIAL, "players": ["Zoë ^^5c~", r"$\frac"] + ["c"] * 4, "actions": actions}
    stored["claim"] |= {"id": SPECIAL, "statement": SPECIAL, "source": SPECIAL, "formula": r"x \input{secret}"}
    stored["claim"]["symbols"] = {r"\alpha": r"half of $\beta^2$, or 50% of $\def\x{1}$"}
    stored["failure"]["label"] = stored["diagnosis"] = SPECIAL
    stored["case"]["x0"][0][0] = stored["case"]["facts"]["note"] = r"\input{secret}"
    (tmp_path / "secret.tex").write_text("obeyed")
    fragment = Fragment(stored, "")
    text = typeset(tmp_path, fragment.text, preamble="")  # only a formula may need a package
    assert fragment.text.isascii()
    assert "obeyed" not in text
    assert text.count(r"#2{a}\input{secret}\end{document}<b|c>--d") == 6
    for words in ("[1pt][U+4E2D]", r"*λ\x1b", "halfofβ2,or50%of", r"x\input{secret}"):
        assert words in text
    assert r"\input is not a known command" in fragment.remarks[0]
    assert r"$\frac" in "".join(ElementTree.fromstring(figure_bytes(stored, "svg")).itertext())


def test_every_character_and_every_allowed_command_compiles(tmp_path):
    characters = map(chr, [*range(0x180), *get_builtin_uni2latex_dict(), 0x301, 0xD800, 0x1F600])
    letters = [f"{escaped(c)}a" for c in characters]
    formulas = [claim.formula for claim in catalogue()] + [f"{name} x_{name}" for name in sorted(commands.SYMBOLS)]
    formulas += [f"{name} xy" for name in commands.OPERANDS] + [rf"\left{d} x \right{d}" for d in commands.DELIMITERS]
    formulas += [r"x ≤ λ² \text{ if $y_1$ is naïve, 5\%}", r"\begin{cases} [1] & a \\ * & b \end{cases}", "f''_a"]
    typeset(tmp_path, "\n\n".join([FOREIGN_DEFINITION, *letters, *(f"${checked(f)}{{}}$" for f in formulas)]))


def test_whatever_passes_the_check_compiles(tmp_path):
    pieces = r"x 1 ^ _ ' { } { } [ ] & \\ $ % \hat \frac \sqrt \sum \limits \left( \right) \middle| \big \text \mathrm"
    pieces += r" \not \quad \alpha \begin{aligned} \end{aligned} \substack \operatorname \mathop \dddot \pmod é ²"
    rng, passed = random.Random(0), set()
    for _ in range(20_000):
        with contextlib.suppress(Unfit):
            passed.add(checked(" ".join(rng.choices([*pieces.split(), r"{\hat x_1}"], k=rng.randint(1, 8)))))
    assert len(passed) > 500
    typeset(tmp_path, "\n\n".join(f"${formula}{{}}$" for formula in sorted(passed)))


@pytest.mark.parametrize(
    ("latex", "reason"),
    [
        ("x_a_b", "double subscript"),
        (r"\frac{a}", "ends too soon"),
        ("a & b", "& is out of place"),
        (r"\R", "not a known command"),
        (r"\text{\input{x}}", "among words"),
        ("^^5cinput", "out of place"),
        (r"\begin{filecontents}{x}\end{filecontents}", "not known"),
        ("{" * 500 + "}" * 500, "too deeply"),
    ],
)
def test_an_unfit_formula_says_why(latex, reason):
    with pytest.raises(Unfit, match=reason):
        checked(latex)


def test_an_authors_files_are_replaced_only_on_request(cli):
    arguments = ("replay", FORMAT_1 / VIOLATED, "--latex", "case.tex", "--figure", "case.svg")
    assert cli(*arguments).status == cli(*arguments).status == 1  # the same files again replace nothing
    Path("case.svg").write_text("touched up")
    Path("case.tex").unlink()
    refused = cli(*arguments)
    assert (refused.status, Path("case.svg").read_text(), Path("case.tex").exists()) == (2, "touched up", False)
    assert "--overwrite" in refused.err
    assert cli(*arguments, "--overwrite").status == 1
    assert "<svg" in Path("case.svg").read_text()
    assert "must end in .tex" in cli("replay", FORMAT_1 / VIOLATED, "--latex", "case.json", "--overwrite").err


def test_an_edited_case_is_written_up_as_it_is_now(cli):
    stored = format_1()
    stored["failure"] |= {"left": "-777", "label": "stale"}
    stored["orbit"] = None
    Path("case.json").write_text(json.dumps(stored))
    assert cli("replay", "case.json", "--prove", "--latex", "case.tex", "--figure", "case.svg").status == 1
    text = " ".join(Path("case.tex").read_text().split())
    assert ("777" in text, "stale" in text, "proved by interval arithmetic" in text) == (False, False, True)
    assert "The orbit" in Path("case.svg").read_text()


def test_a_case_that_holds_is_not_written_up(cli):
    stored = format_1()
    stored["case"]["derivatives"] = np.zeros_like(stored["case"]["derivatives"], float).tolist()
    Path("case.json").write_text(json.dumps(stored))
    done = cli("replay", "case.json", "--latex", "case.tex")
    assert (done.status, Path("case.tex").exists()) == (0, False)
    assert "nothing was written" in done.err
