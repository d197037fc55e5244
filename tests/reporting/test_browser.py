"""report.html in a real browser."""

import io
import os
import shutil
import subprocess
import unicodedata

import numpy as np
import pytest
from PIL import Image

from gdcheck.campaign.claim_task import select
from gdcheck.games.game import Game
from gdcheck.games.nfg import nfg_text
from gdcheck.reporting.views import redraw
from tests.commands import gdcheck
from tests.reporting.folders import VIOLATED, edited, stored_copy, with_claims

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not on PATH")

PHONE = 390
TITLE = "</title></style><script>document.title = 'run'</script><img src=x.png> {{ 7 * 7 }} " + "long" * 60
PLAYER, ACTION = "</text></svg><img src=p.png>", "'><b onclick=f()>&amp;"
FORMULAS = [
    r"\text{<script>document.title='run'</script><img src=f.png>}",
    r"\text{&#x3C;img src=e.png&#x3E;&lt;img src=g.png&gt;}",
    r"\href{javascript:f()}{x} \style{background:url(s.png)}{y} \class{violated}{z}",
    r'\color{red" onclick="f()}{x} \hspace{1" onclick="f()} \operatorname{<img/src=o.png>}',
    r"\frac{<img src=broken.png>",
]
TOO_WIDE = "element => element.scrollWidth > element.clientWidth"
CLAIMS = f"""
from gdcheck import at_most, conjecture, generators

@conjecture(given=generators.higher_order, source={TITLE!r}, formula={FORMULAS[0]!r})
def still(case, solve):
    {TITLE!r}
    return at_most(solve(case).x[0], case.x0[0], {ACTION!r})
"""
STUCK = f"""
def simulate(payoffs, x0, times):
    print({ACTION!r})
    return [[x] * len(times) for x in x0]
"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    assert CHROMIUM, "CI must have Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens a page at phone width. Whatever the test does, nothing may be logged, fetched, or wider than the phone."""
    page, noise = browser.new_page(viewport={"width": PHONE, "height": 700}), []
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", lambda error: noise.append(error.message))
    page.on("request", lambda request: request.is_navigation_request() or noise.append(request.url))

    def opened(path, unfold=True):
        page.goto(path.as_uri())
        page.evaluate("open => document.querySelectorAll('details').forEach(row => row.open = open)", unfold)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE
        assert page.locator("script, img, [style], [onclick], a:not([href^='#'], [href^='./'])").count() == 0
        assert noise == []
        return page

    yield opened
    page.close()


def test_links_open_what_they_name(visit, tmp_path):
    page = visit(redraw(stored_copy(tmp_path)), unfold=False)
    assert not page.get_by_text("The two sides").first.is_visible()
    page.locator("#attention a").click()
    page.get_by_text("The two sides").first.wait_for(timeout=5000)
    assert page.locator(".counterexample .dot.worst").first.evaluate("dot => getComputedStyle(dot).stroke") != "none"
    page.locator("summary", has_text="errata.any_opponent_play").click()
    page.get_by_role("link", name="weak_dominance.rate").click()
    page.locator("[id='claim-weak_dominance.rate'] .histogram").wait_for(timeout=5000)


def test_titles_and_labels_from_a_users_files_stay_text(visit, tmp_path):
    payoffs = np.arange(24.0).reshape(2, 3, 4)
    game = Game(payoffs, TITLE, [PLAYER, "B"], [[ACTION, "b", "c"], ["w" * 300, ACTION, "y", "z"]])
    (tmp_path / "game.nfg").write_text(nfg_text(game))
    (tmp_path / "mine.py").write_text(CLAIMS)
    selectors = ("mine.py", "extinction.strict", "errata.any_opponent_play")
    done = gdcheck("run", *selectors, "--game", "game.nfg", "--cases", 20, "--seed", 1, "-j", 1, cwd=tmp_path)
    assert done.returncode == 1, done.stderr
    page = visit(tmp_path / "reports/latest/report.html")
    assert page.title() == "gdcheck: 1 claim is violated"
    assert TITLE in page.inner_text("header")
    assert ACTION in page.locator(".counterexample .payoffs th").all_inner_texts()
    assert f"The orbit: {PLAYER}" in page.inner_text(".counterexample")
    assert "Not applicable: " in page.inner_text("main")
    drawn = (tmp_path / "reports/latest/report.html").read_text()
    assert redraw(tmp_path / "reports/latest").read_text() == drawn


def test_a_wrong_implementation_is_shown_beside_the_truth(visit, tmp_path):
    (tmp_path / "mine.py").write_text(STUCK)
    done = gdcheck("test", "mine.py:simulate", "--time", 1, "--seed", 1, "-j", 1, cwd=tmp_path)
    assert done.returncode == 1, done.stderr
    page = visit(tmp_path / "reports/latest/report.html")
    assert page.inner_text("h1").startswith("The implementation is wrong")
    shown = page.locator(".counterexample").first.inner_text()
    for words in ("implementation's value", "the true orbit", "--target mine.py:simulate", ACTION):
        assert words in shown


def test_a_users_formula_carries_no_markup(visit, tmp_path):
    claims = ({"id": f"{PLAYER}.{i}", "formula": formula} for i, formula in enumerate(FORMULAS))
    page = visit(redraw(with_claims(tmp_path, *claims, verdict=TITLE, diagnosis=TITLE, target=TITLE)))
    assert "<script>" in page.locator("math").first.text_content()
    assert page.locator("math [href], math [class]").count() == 0
    assert page.locator(".latex").last.inner_text() == FORMULAS[-1]


def test_the_policy_stops_markup_that_got_past_escaping(browser, tmp_path):
    path = redraw(stored_copy(tmp_path))
    path.write_text(path.read_text().replace("<main>", "<main><script>document.title = 'run'</script>"))
    page = browser.new_page()
    page.goto(path.as_uri())
    assert page.title() == "gdcheck: 1 claim is violated"


def test_every_formula_of_the_catalogue_is_typeset_and_fits_a_phone(visit, tmp_path):
    folder, claims = stored_copy(tmp_path), [task.describe() for task in select((), None)]
    with edited(folder / "report.json") as report:
        report["claims"] = [report["claims"][-1] | claim for claim in claims]
    page = visit(redraw(folder))
    assert page.locator(".latex").all_inner_texts() == []
    assert page.locator(".formula").count() == sum(bool(claim["formula"]) for claim in claims) > 0
    assert page.evaluate("[...document.querySelectorAll('math')].every(m => m.getBoundingClientRect().width > 0)")
    assert not [text for text in page.locator("math").all_text_contents() if "\\" in text or "&#" in text]
    assert (
        page.locator(".formula, .symbols li").evaluate_all(f"all => all.filter({TOO_WIDE}).map(e => e.textContent)")
        == []
    )
    above, below = (page.locator("mfrac").first.locator("> *").nth(i).bounding_box() for i in (0, 1))
    assert above["y"] + above["height"] <= below["y"]


def with_wide_game(tmp_path):
    """Four violated claims, of which the page opens three. Every payoff of their game is different."""
    folder, payoffs = stored_copy(tmp_path), 1000.125 + np.arange(200.0).reshape(2, 10, 10)
    with edited(folder / VIOLATED) as stored:
        stored["case"] |= {"payoffs": payoffs.tolist(), "x0": [[0.1] * 10] * 2, "derivatives": None}
    with edited(folder / "report.json") as report:
        report["claims"] += [report["claims"][0] | {"id": f"more.claim{i}"} for i in range(3)]
    return folder, report, payoffs


def test_on_a_phone_what_must_scroll_is_marked_at_the_edge_that_hides_it(visit, tmp_path):
    table = visit(redraw(with_wide_game(tmp_path)[0])).locator(".payoffs .scroll").first

    def marked_edges():
        pixels = np.array(Image.open(io.BytesIO(table.screenshot())).convert("RGB"), int)
        return [np.median(pixels[:, x, 0] - pixels[:, x, 2]) > 50 for x in (2, -3)]  # amber: red without blue

    assert table.evaluate(TOO_WIDE)
    assert marked_edges() == [False, True]
    table.evaluate("element => element.scrollLeft = element.scrollWidth")
    assert marked_edges() == [True, False]


def test_print_keeps_payoffs_closed_counterexamples_and_whole_statements(visit, tmp_path):
    if not shutil.which("pdftotext") and not os.environ.get("CI"):
        pytest.skip("pdftotext is not on PATH")
    folder, report, payoffs = with_wide_game(tmp_path)
    visit(redraw(folder), unfold=False).pdf(path=tmp_path / "page.pdf", format="A4")
    text = "".join(subprocess.check_output(["pdftotext", "-raw", tmp_path / "page.pdf", "-"], text=True).split())
    assert {text.count(str(payoff)) for payoff in payoffs.flat} == {4}
    assert text.count("gdcheckreplay") == sum(bool(claim["counterexample"]) for claim in report["claims"])
    for claim in report["claims"]:
        assert "".join(claim["statement"].split()) in unicodedata.normalize("NFKC", text)
    assert "Taylorpolynomial" in text
