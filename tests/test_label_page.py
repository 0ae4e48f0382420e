"""The labelling page, in a real browser, on a real `yeanay label`."""

import csv
import json
import re
from contextlib import contextmanager

import httpx
import pytest
from browsing import HOSTILE, browser, visit  # noqa: F401
from playwright.sync_api import expect
from remotes import answering, remote
from serving import KEY, serving
from teams import TEAM, THINGS
from test_label import TRUTH, write_file

from yeanay.profile.storage import FILE, Store


@pytest.fixture
def labelling(tmp_path, browser):  # noqa: F811
    """Start the command on a file of these texts, and open its page."""

    @contextmanager
    def start(*options, texts=TRUTH, questions=None, key=None, with_page=True):
        (tmp_path / "questions.json").write_text(json.dumps(questions or {"team": TEAM}))
        files = [write_file(tmp_path, texts), "--questions", tmp_path / "questions.json", "--text=text"]
        with serving(
            *files, "--profile", tmp_path / "profile", "--no-browser", *options, key=key, name="label"
        ) as server:
            if not with_page:
                yield server, None
                return
            with visit(browser, server.url) as page:
                yield server, page

    return start


def stored(folder, name="team"):
    """Each row's label on disk, by its text. A skipped row has None."""
    [lesson] = [lesson for lesson in Store(folder / "profile").read().values() if lesson.question.name == name]
    labels = {row.state: lesson.question.label_of(row.shares) for row in lesson.examples.values()}
    return labels | {row.state: None for row in lesson.skipped.values()}


def shown(page):
    return page.locator("#task .state").text_content()


def press(page, key):
    """Press a key that changes the row, and give the row that it was pressed on."""
    before, card = shown(page), page.locator("#task .state").element_handle()
    page.keyboard.press(key)
    card.wait_for_element_state("hidden")
    return before


def label_truly(page):
    return press(page, str(1 + list(THINGS).index(TRUTH[shown(page)])))


def test_keys_reload_second_tab_and_kill_lose_nothing(labelling, tmp_path):
    with labelling() as (server, page):
        first = press(page, "2")
        assert stored(tmp_path) == {first: "beta"}
        second, third = press(page, "s"), shown(page)
        expect(page.locator("#task")).not_to_contain_text("%")
        page.keyboard.press("Enter")  # there is no suggestion to accept
        page.reload()
        assert shown(page) == third
        assert stored(tmp_path) == {first: "beta", second: None}

        other = page.context.new_page()
        other.goto(server.url)
        assert press(other, "1") == press(page, "3") == third
        assert shown(other) == shown(page) != third
        other.close()
        fourth = press(page, "1")
        server.process.kill()
        server.process.wait()
        fifth = shown(page)
        page.keyboard.press("1")
        expect(page.get_by_role("alert").filter(has_text="Not saved")).to_be_in_viewport()
        assert shown(page) == fifth
        assert stored(tmp_path) == {first: "beta", second: None, third: "gamma", fourth: "alpha"}

        port = f"--port={server.url.rpartition(':')[2]}"
        with labelling(port, with_page=False):
            page.reload()
            assert press(page, "u") == fifth
            assert press(page, "Control+z") == fourth
            assert stored(tmp_path) == {first: "beta", second: None, third: "alpha"}  # the other tab's label is back
            press(page, "u")
            assert shown(page) == second
            page.get_by_role("button", name="gamma").dblclick(delay=150)
            expect(page.locator("#counts")).to_have_text("3 labels: 3 random and 0 picked.")
        with labelling(port, questions={"desk": TEAM}, with_page=False):
            page.keyboard.press("1")
            expect(page.get_by_role("alert").filter(has_text="Not saved")).to_contain_text("reload")
        assert len(stored(tmp_path)) == 3


def test_from_no_labels_to_an_answered_file(labelling, tmp_path):
    (tmp_path / "tickets.answered.csv").write_text("mine")
    with labelling("--target-accuracy=0.8") as (server, page):
        expect(page.locator("#verdict")).to_contain_text("after 30 more random rows")
        slip = press(page, "1" if TRUTH[shown(page)] != "alpha" else "2")
        while not page.get_by_text("Picked to teach").count():
            label_truly(page)
        suggested, picked = page.locator(".option.current .meaning").text_content(), press(page, "Enter")
        assert stored(tmp_path)[picked] == suggested
        press(page, "u")
        assert shown(page) == picked

        task = server.client.post("/api/next", json={}).json()["task"]
        while not server.client.post("/api/progress", json={}).json()["questions"][0]["enough"] and task:
            body = {"question": "team", "key": task["key"], "label": [TRUTH[task["state"]]]}
            task = server.client.post("/api/label", json=body).json()["task"]
        expect(page.locator("#enough")).to_contain_text("You can stop here. More labels would add little.")
        expect(page.locator("#verdict")).to_contain_text(re.compile(r"take over \d+% of the file at 80% accuracy"))

        page.get_by_role("button", name="Second look").click()
        doubted = page.locator(".entry", has_text=slip)
        doubted.get_by_role("button", name="Keep").click()
        expect(doubted).to_have_count(0)
        page.keyboard.press("u")
        doubted.get_by_role("button", name="Change").click()
        doubted.get_by_role("button", name=TRUTH[slip]).click()
        expect(doubted).to_have_count(0)
        assert stored(tmp_path)[slip] == TRUTH[slip]

        page.get_by_role("button", name="Examples").click()
        page.get_by_role("button", name="Next").click()
        expect(page.locator("#paging")).to_contain_text("26 to 50")
        page.get_by_label("Search the examples").fill(picked.upper())
        expect(page.locator(".entry .state")).to_have_text([picked])
        page.get_by_role("button", name="Remove").click()
        expect(page.locator("#examples-note")).to_have_text("0 rows found.")
        assert picked not in stored(tmp_path)
        page.locator(".banner").get_by_role("button", name="Undo").click()
        expect(page.locator(".entry .label")).to_have_text([TRUTH[picked]])

        page.get_by_label("Target accuracy").fill("99.9")
        page.keyboard.press("Enter")
        expect(page.locator("#verdict")).to_contain_text("do not show 99.9% accuracy")
        page.locator("#finish").click()
        expect(page.locator("#finish-status")).to_contain_text(f"Wrote {len(TRUTH)} rows")
    assert (tmp_path / "tickets.answered.csv").read_text() == "mine"
    rows = list(csv.DictReader((tmp_path / "tickets.answered-2.csv").read_text("utf-8-sig").splitlines()))
    assert [row["text"] for row in rows] == list(TRUTH)
    assert {row["text"]: row["team"] for row in rows if row["team_abstained"].lower() == "false"} == stored(tmp_path)


def test_every_kind_of_question_by_keyboard_and_text_stays_text(labelling, tmp_path):
    things = [thing for team in THINGS.values() for thing in team]
    questions = {
        HOSTILE: {"type": "choice", "instructions": HOSTILE, "criteria": {"z": HOSTILE, HOSTILE: None}},
        "thing": {"type": "choice", "instructions": "What is it about?", "criteria": things},
        "anger": {"type": "score", "instructions": "How angry is it?", "criteria": [0, 1, 2]},
        "asks": {"type": "noul", "instructions": "Is it a question?"},
        "topics": {"type": "tags", "instructions": "Which topics?", "criteria": ["money", "post", "access"]},
        "things": {"type": "tags", "instructions": "Which things?", "criteria": things[:11]},
    }
    texts = [f"{HOSTILE} {'long' * 20} {number}" for number in range(4)]
    with labelling(texts=texts, questions=questions) as (_, page):
        page.set_viewport_size({"width": 360, "height": 700})
        row = press(page, "2")
        expect(page.locator("#task .note", has_text="maybe")).to_have_count(5)
        page.keyboard.press("Enter")  # nothing is chosen before a search
        page.keyboard.type("parcel")
        expect(page.locator(".option .meaning")).to_have_text(["parcel", "parcel driver"])
        page.keyboard.press("ArrowDown")
        press(page, "Enter")
        press(page, "ArrowLeft")
        page.keyboard.type("sub")  # S and U are letters here
        for key in ("Enter", "0", "y"):
            assert press(page, key) == row
        page.keyboard.type("1232")
        press(page, "Enter")
        page.keyboard.type("bill\nrefu\n")
        press(page, "Enter")
        labels = [stored(tmp_path, name)[row] for name in questions]
        assert labels == [HOSTILE, "subscription fee", 0, True, ["access", "money"], ["bill", "refund"]]

        page.get_by_role("button", name="Examples").click()
        expect(page.locator(".entry .label")).to_have_text(HOSTILE)
        assert row in texts
        assert page.locator("img").count() == 1  # the logo
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_access_rules_and_a_profile_that_cannot_be_written(labelling, tmp_path):
    with labelling(key=KEY) as (server, page):
        assert httpx.post(f"{server.url}/api/next", json={}, trust_env=False).status_code == 401
        for headers in ({"Origin": "http://elsewhere.example"}, {"Host": "elsewhere.example"}):
            assert server.client.post("/api/next", json={}, headers=headers).status_code == 403
        task = server.client.post("/api/next", json={}).json()["task"]
        for fault in ({"label": ["delta"]}, {"label": []}, {"label": "alpha"}, {"key": "x"}, {"question": "desk"}):
            body = {"question": "team", "key": task["key"], "label": ["alpha"]} | fault
            assert server.client.post("/api/label", json=body).status_code == 422
        assert not (tmp_path / "profile" / FILE).exists()

        page.locator("dialog input").fill(KEY)
        page.keyboard.press("Enter")
        row = shown(page)
        (tmp_path / "profile" / ".lock").mkdir()  # unlike permissions, this stops root too
        page.keyboard.press("1")
        expect(page.get_by_role("alert")).to_contain_text("Not saved")
        (tmp_path / "profile" / ".lock").rmdir()
        assert press(page, "1") == row
        expect(page.get_by_role("alert")).to_have_count(0)


def test_the_page_says_that_a_fallback_gave_the_labels(labelling):
    with remote(answering(lambda state, _: TRUTH[state])) as fallback:  # noqa: SIM117
        with labelling("--fallback", fallback.url, texts=list(TRUTH)[::6]) as (_, page):
            expect(page.locator("#enough")).to_be_visible()
            expect(page.locator("#figures")).to_contain_text("agreement with the fallback")
            page.get_by_role("button", name="Examples").click()
            expect(page.locator(".entry").first).to_contain_text("by the fallback")
