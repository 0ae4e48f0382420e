"""The evaluation report, as headless Chromium shows it."""

import re

import numpy as np
import pytest
from browsing import HOSTILE, browser, visit  # noqa: F401
from playwright.sync_api import expect

from yeanay.cases import parse_case
from yeanay.evaluate.comparison import compare
from yeanay.evaluate.outcomes import outcomes_of
from yeanay.evaluate.report import write_report

LABELS = [f"desk_{number:02}_{'x' * 90}" for number in range(30)]
QUESTIONS = {
    "desk": {"type": "choice", "instructions": "Which desk?", "criteria": LABELS},
    HOSTILE: {"type": "choice", "instructions": HOSTILE, "criteria": [HOSTILE, "y" * 150]},
}
ARABIC = "PayPal لا يعمل منذ أمس"
LONG = "A long story. " * 500 + "The end."
STATES = [ARABIC, {"ticket": {"body": LONG, "notes": [HOSTILE, 3]}}, *(f"Ticket {number}" for number in range(2, 120))]


def reply(case, number, chance):
    """The desk is wrong on the first 40 cases. The other question is always right, and surer."""
    desk = LABELS[(number + (number < 40)) % 30]
    sure = round(chance.uniform(0.5, 0.9), 4)
    answers = {
        "desk": {"choice": desk, "probabilities": {desk: sure}, "answer_confidence": sure},
        HOSTILE: {"choice": HOSTILE, "probabilities": {HOSTILE: 0.99, "y" * 150: 0.01}, "answer_confidence": 0.99},
    }
    return outcomes_of(case, {"answers": answers})


@pytest.fixture(scope="module")
def outcomes():
    chance, ours, theirs = np.random.default_rng(0), [], []
    for number, state in enumerate(STATES):
        labels = {"desk": LABELS[number % 30], HOSTILE: HOSTILE}
        case = parse_case({"id": f"n{number}", "state": state, "questions": QUESTIONS, "labels": labels})
        ours += outcomes_of(case, f"refused {HOSTILE}") if number == 119 else reply(case, number, chance)
        theirs += outcomes_of(case, "HTTP 500") if number % 3 == 2 else reply(case, number, chance)
    return ours, theirs


@pytest.fixture(scope="module")
def url(outcomes, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    result = {"model": "ours", "against": f"https://{'r' * 80}.example", "suites": {HOSTILE: compare(*outcomes)}}
    write_report(path, result, {HOSTILE: outcomes})
    return path.as_uri()


@pytest.fixture
def page(browser, url):  # noqa: F811
    with visit(browser, url) as page:
        yield page


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach((part) => part.open = true)")


def cells(table):
    return table.locator("tbody tr").evaluate_all("rows => rows.map((row) => [...row.cells].map((c) => c.textContent))")


def test_every_mistake_and_failure_is_there_in_full(page):
    desk, other = page.locator(".question").all()
    expect(desk.locator(".mistakes li")).to_have_count(40)
    expect(other.locator(".mistakes")).to_have_count(0)
    record = desk.locator(".mistakes li", has_text="A long story")
    expect(record.locator("dt")).to_have_text(["ticket.body", "ticket.notes[0]", "ticket.notes[1]"])
    expect(record.locator("dd")).to_have_text([LONG, HOSTILE, "3"])
    ours, theirs = desk.locator(".failures").all()
    expect(ours.locator("li")).to_contain_text([re.compile("refused.*Ticket 119", re.DOTALL)])
    expect(theirs.locator("li")).to_have_count(40)


def test_users_text_stays_text_and_the_page_needs_nothing_else(page):
    expect(page.locator("h2").first).to_have_text(HOSTILE)
    expect(page.locator("img, script, link, [src], [onerror]")).to_have_count(0)
    assert page.evaluate("[...document.links].every((link) => document.querySelector(link.hash))")


def test_each_question_has_its_own_thresholds_in_a_table(page, outcomes):
    desk, other = (cells(question.locator(".thresholds").first) for question in page.locator(".question").all())
    assert other == [["0.9900", "119", "99.2%", "100.0%"]]
    assert len(desk) == 10
    for threshold, count, _, accuracy in desk:
        kept = [o.right for o in outcomes[0] if o.question.name == "desk" and o.confidence >= float(threshold)]
        assert (count, accuracy) == (str(len(kept)), f"{np.mean(kept):.1%}")


def test_every_label_has_its_recall_and_the_figures_are_explained(page):
    rows = cells(page.locator(".labels").first)
    assert [row[1:3] for row in rows] == [["4", "50.0%"]] * 10 + [["4", "75.0%"]] * 19 + [["4", "50.0%"]]
    page.get_by_role("link", name="ECE").first.click()
    expect(page.locator(":target + dd")).to_be_in_viewport()
    expect(page.locator(":target + dd")).to_contain_text("Expected calibration error")


def test_a_rival_that_fails_does_not_lose_for_it(page):
    verdict = page.locator(".overview .verdict")
    expect(verdict).to_contain_text("failed on 80 of 240 answers. They are left out of the comparison")
    expect(verdict).to_contain_text("Neither is clearly more accurate")
    [accuracy, *_] = cells(page.locator(".overview .comparison"))
    assert accuracy[1] == accuracy[2]


def test_arabic_that_opens_with_a_latin_word_reads_from_the_right(page):
    unfold(page)
    line = page.get_by_text(ARABIC)
    line.scroll_into_view_if_needed()
    first, last = line.evaluate(
        """({ firstChild: text }) => [0, text.length - 1].map((at) => {
            const letter = new Range();
            letter.setStart(text, at);
            letter.setEnd(text, at + 1);
            return letter.getBoundingClientRect().x;
        })"""
    )
    assert first > last


@pytest.mark.parametrize("width", [320, 1280])
def test_long_labels_push_nothing_off_the_screen(page, width):
    page.set_viewport_size({"width": width, "height": 700})
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    edges = page.locator("td, .badge").evaluate_all("parts => parts.map((part) => part.getBoundingClientRect().right)")
    assert max(edges) <= width


def test_the_keyboard_reaches_folded_mistakes_and_dark_mode_applies(page):
    last = page.locator(".mistakes li").last
    expect(last).to_be_hidden()
    page.get_by_text("The other 30").focus()
    page.keyboard.press("Enter")
    expect(last).to_be_visible()
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).not_to_have_css("background-color", light)
