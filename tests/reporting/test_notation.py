"""Symbols are defined where they are used, and indices are counted from 1."""

import re

import pytest

import gdcheck
from gdcheck.campaign.counterexample import describe
from gdcheck.claims.catalogue import catalogue
from gdcheck.notation import letters, symbols_of
from gdcheck.reporting.paper.tex_formula import checked
from gdcheck.wording import fact_words, failing_part

GREEK = r"\\(alpha|beta|gamma|delta|epsilon|eta|theta|lambda|mu|nu|xi|rho|sigma|tau|phi|psi|omega|Delta|Lambda|Phi)"
SELF_EVIDENT = {*"abijklrst", "c", "d", "e", "h", "y", "O"}  # indices, variables of integration, Euler's number


def test_the_catalogue_defines_every_letter_of_its_formulas():
    undefined = {}
    for claim in catalogue():
        symbols = symbols_of(describe(claim))
        for latex in (*symbols, *re.findall(r"\$(.*?)\$", " ".join(symbols.values()))):
            checked(latex)
        defined = SELF_EVIDENT | {letters(symbol)[0] for symbol in symbols}
        used = [letter for letter in letters(claim.formula) if re.fullmatch(f"([a-zA-Z]|{GREEK})(_.*)?", letter)]
        if missing := [letter for letter in used if not {letter, letter.partition("_")[0]} & defined]:
            undefined[claim.id] = missing
    assert undefined == {}, "define them in gdcheck/notation.toml"


def test_one_letter_has_the_meaning_of_its_claim():
    meanings = {claim.id: symbols_of(describe(claim)) for claim in catalogue()}
    assert "Taylor polynomial" in meanings["extinction.strict"]["P(t)"]
    assert "dominated" in meanings["extinction.strict"]["q"]
    assert "rest point" in meanings["volume.no_attractor"]["q"]
    assert "D" not in meanings["open_questions.stable_state"]  # which has only D_{KL}


def test_a_users_letters_mean_only_what_the_user_says():
    def symbols(**options):
        made = gdcheck.conjecture(given=lambda draw: None, formula="P(t) + D x_1 + V", **options)(lambda case, solve: 0)
        return symbols_of(describe(made))

    assert list(symbols()) == list(symbols(source="Higher Order Game Dynamics, Section 7")) == ["x_{ka}"]
    given = symbols(symbols=gdcheck.standard_symbols("P") | {"x": "mine", "W": "not in the formula"})
    assert (list(given), given["x"]) == (["P(t)", "x", "W"], "mine")
    with pytest.raises(gdcheck.InputError, match="expected a dict"):
        symbols(symbols=["P(t)"])
    with pytest.raises(gdcheck.InputError, match=r"did you mean \\lambda_k"):
        gdcheck.standard_symbols(r"\lamda_k")


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({"k": 0, "a": 1, "b": 0}, ["player 1", "action 2", "action 1"]),
        ({"k": 3, "rounds": 0, "players": 2}, ["3", "0", "2"]),
        ({"best_action": 2, "equilibrium": [0, 3]}, ["action 3", "actions (1, 4)"]),
        ({"equilibrium": [{"array": [0.0, 1.0]}]}, ["((0, 1))"]),
        ({"eliminations": [[1, 0, 2, {"array": [1.0, 0.0]}]]}, ["in round 1 player 1's action 3 falls to (1, 0)"]),
    ],
)
def test_facts_that_are_indices_count_from_1(facts, words):
    assert list(fact_words(facts).values()) == words


def test_bounds_and_entries_count_from_1():
    assert failing_part({"bound": 0, "label": "", "entry": [0]}) == "bound 1, entry 1"
    assert failing_part({"bound": 2, "label": "the gap", "entry": [1, 0]}) == "the gap, entry (2, 1)"
