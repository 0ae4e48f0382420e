"""Headless Chromium drives the playground."""

import json
import os
import subprocess
import sys

import pytest
from browsing import HOSTILE, browser, visit  # noqa: F401
from playwright.sync_api import expect
from remotes import answering, remote
from serving import KEY, STATE, serving

import yeanay
from yeanay.presets import PRESETS

DESKS = "desk 1\ndesk 2\ndesk 3"


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    return tmp_path_factory.mktemp("profile")


@pytest.fixture(scope="module")
def server(profile):
    with serving("--profile", profile, key=KEY) as running:
        yield running


@pytest.fixture
def locked_page(browser, server):  # noqa: F811
    with visit(browser, server.url) as page:
        expect(page.get_by_role("dialog")).to_contain_text("This server needs its API key.")
        yield page
    for lesson in server.client.get("/v1/profile").json()["lessons"]:
        server.client.post("/v1/forget", json={"name": lesson["name"]})


@pytest.fixture
def page(locked_page):
    enter_key(locked_page, KEY)
    expect(locked_page.locator(".answer")).to_have_count(5)
    return locked_page


def enter_key(page, key):
    page.get_by_label("API key", exact=True).fill(key)
    page.keyboard.press("Enter")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def settled(page):
    expect(page.locator("#answers")).to_have_attribute("aria-busy", "false")


def write_question(page, instructions, options="", kind="choice"):
    """Add a question to your own, and give its answer."""
    page.get_by_label("Preset").select_option(label="Your own")
    button(page, "Add a question").click()
    page.keyboard.insert_text(instructions)
    page.get_by_label("Type", exact=True).last.select_option(kind)
    if options:
        page.get_by_label("Options").last.fill(options)
    settled(page)
    return page.locator("#answers article").last


def correct(answer, label):
    answer.get_by_text("This should have been…").click()
    button(answer, label).click()
    expect(answer.locator(".verdict")).to_have_text(label)
    expect(answer).to_contain_text("Taught, not predicted")
    settled(answer.page)


def taught(server):
    """The (state, label) pairs of the profile's only question."""
    (lesson,) = server.client.get("/v1/profile").json()["lessons"]
    reply = server.client.post("/v1/examples", json={"name": lesson["name"], "question": lesson["question"]}).json()
    return [(example["state"], example["label"]) for example in reply["examples"]]


def test_answers_follow_the_typing_and_the_preset(page, fast):
    page.get_by_label("State", exact=True).fill(STATE)
    for preset in ("triage", "email"):
        page.get_by_label("Preset").select_option(preset)
        name, answer = next(iter(fast.predict(STATE, yeanay.preset(preset))["answers"].items()))
        first = page.locator(".answer").first
        expect(first.locator(".heading")).to_have_text(yeanay.preset(preset)[name]["instructions"] + answer["choice"])
        expect(first.locator(".best .share")).to_have_text(
            page.evaluate("share => (100 * share).toFixed(1) + '%'", answer["answer_confidence"])
        )
    fill, track = (first.locator(f".best .{part}").bounding_box()["width"] for part in ("fill", "track"))
    assert fill / track == pytest.approx(answer["answer_confidence"], abs=0.01)
    expect(page.locator("#timing")).to_contain_text("ms round trip")


def test_every_preset_is_answered_on_its_sample(page):
    for name, questions in PRESETS.items():
        page.get_by_label("Preset").select_option(name)
        settled(page)
        assert page.locator(".answer .name").all_text_contents() == list(questions), name


def test_a_question_built_by_keyboard_stays_text(page):
    button(page, "Add a question").focus()
    page.keyboard.press("Enter")
    page.keyboard.insert_text(f"Which? {HOSTILE}")
    for key in ("Tab", "c", "Tab"):
        page.keyboard.press(key)
    page.keyboard.insert_text(f"{HOSTILE}\n__proto__\nother")
    answer = page.locator(".answer").nth(5)
    expect(answer.locator(".bar")).to_have_count(3)
    assert set(answer.locator(".label").all_text_contents()) == {HOSTILE, "__proto__", "other"}
    correct(answer, HOSTILE)
    expect(answer.locator("summary")).to_be_focused()
    expect(page.locator("main img")).to_have_count(0)


def test_options_are_read_as_people_type_them(page):
    answer = write_question(page, "Which team should handle this?")
    expect(answer).to_contain_text("Add at least two options")
    options = page.get_by_label("Options")
    for typed in (
        "billing, shipping, sales",
        "billing; shipping; sales;",
        "billing、shipping、sales",
        "- billing\n- shipping\n\n- sales",
        "billing: charges, shipping: parcels, sales: quotes",
        "billing: charges, refunds\nshipping\nsales",
    ):
        options.fill(typed)
        settled(page)
        assert sorted(answer.locator(".label").all_text_contents()) == ["billing", "sales", "shipping"], typed
    expect(answer.locator("h3")).to_have_text("Which team should handle this?")
    for typed, told in {
        "billing": "at least two options",
        "billing\nsales\nbilling": "“billing” appears twice",
        "billing, shipping\nsales": "“billing, shipping” is read as one option",
    }.items():
        options.fill(typed)
        expect(page.locator(".question")).to_contain_text(told)


def test_an_unfinished_question_holds_up_no_other(page):
    page.get_by_label("Name").last.fill("intent")
    expect(page.locator(".problem")).to_contain_text("“intent” is used twice")
    expect(page.locator(".answer")).to_have_count(4)


def test_a_scale_of_numbers_speaks_only_in_its_own_numbers(page, server):
    answer = write_question(page, "How angry is the customer?", "1, 2, 3, 4, 5", "score")
    question = {"type": "score", "instructions": "How angry is the customer?", "criteria": list("12345")}
    score = server.ask(page.locator("#state").input_value(), {"q": question}).json()["answers"]["q"]["score"]
    expect(answer).to_contain_text(f"On average {score + 1:.1f}")
    correct(answer, "4")


def test_nothing_typed_is_lost(page):
    page.get_by_label("State", exact=True).fill("My own text")
    write_question(page, "Which?", "a\nb")
    page.get_by_label("Preset").select_option("guard")
    page.get_by_label("Instructions").first.fill("Edited?")
    page.reload()
    expect(page.get_by_label("Instructions").first).to_have_value("Edited?")
    expect(page.get_by_label("State", exact=True)).to_have_value("My own text")
    button(page, "Reset this preset").click()
    expect(page.get_by_label("Instructions").first).not_to_have_value("Edited?")
    button(page, "Undo").click()
    expect(page.get_by_label("Instructions").first).to_have_value("Edited?")

    page.get_by_label("Preset").select_option(label="Your own")
    page.get_by_label("Remove this question").click()
    button(page, "Undo").click()
    expect(page.get_by_label("Options")).to_have_value("a\nb")

    other = page.context.new_page()
    other.goto(page.url)
    enter_key(other, KEY)
    expect(other.locator(".answer")).to_have_count(1)
    other.get_by_label("State", exact=True).fill("Another tab's text")
    page.reload()
    expect(page.get_by_label("State", exact=True)).to_have_value("My own text")


def test_a_correction_is_marked_listed_and_undone(page, server):
    page.get_by_label("State", exact=True).fill("The roof leaks.")
    answer = write_question(page, "Which desk?", DESKS)
    correct(answer, "desk 1")
    correct(answer, "desk 3")
    page.reload()
    expect(answer).to_contain_text("Taught, not predicted")
    page.locator(".lesson summary").click()
    expect(page.locator(".example")).to_have_text("The roof leaks.desk 3✕")

    page.get_by_label("Remove this example").click()
    expect(answer.locator(".bar")).to_have_count(3)
    for label in ("desk 3", "desk 1"):
        page.locator("#undo").click()
        expect(answer).to_contain_text(f"{label}Taught, not predicted")
        assert taught(server) == [("The roof leaks.", label)]
    page.locator("#undo").click()
    expect(answer.locator(".bar")).to_have_count(3)
    expect(page.locator("#undo")).to_be_hidden()


def test_old_answers_cannot_be_corrected(page, server):
    answer = write_question(page, "Which desk?", DESKS)
    answer.get_by_text("This should have been…").click()
    held = []
    page.route("**/v1/systemone", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/systemone"):
        page.get_by_label("State", exact=True).fill("Another text")
    expect(button(answer, "desk 2")).to_be_disabled()
    expect(page.locator("#answers")).to_have_css("opacity", "0.35")
    held[0].continue_()
    button(answer, "desk 2").click()
    expect(answer).to_contain_text("Taught")
    assert taught(server) == [("Another text", "desk 2")]


def test_a_reworded_question_takes_its_examples_along(page, server):
    answer = write_question(page, "Which desk?", DESKS)
    correct(answer, "desk 3")
    page.get_by_label("Instructions").fill("Which desk is best?")
    button(answer, "Go back to the taught wording").click()
    expect(page.get_by_label("Instructions")).to_have_value("Which desk?")
    expect(answer).to_contain_text("Taught, not predicted")
    page.get_by_label("Instructions").fill("Which desk is best?")
    button(answer, "Carry the examples over").click()
    expect(answer).to_contain_text("Taught, not predicted")
    expect(page.locator(".lesson")).to_contain_text("Which desk is best? · 1 example")
    page.get_by_label("Options").fill("desk 1\nfront desk")
    answer.get_by_label("“desk 2” became").select_option(label="nothing: discard its examples")
    answer.get_by_label("“desk 3” became").select_option("front desk")
    button(answer, "Carry the examples over").click()
    expect(answer.locator(".verdict")).to_have_text("front desk")
    assert taught(server)[0][1] == "front desk"


def test_a_correction_that_cannot_be_saved_says_so_and_does_not_apply(page, profile):
    page.set_viewport_size({"width": 340, "height": 500})
    answer = page.locator(".answer").last
    before = answer.locator(".bars").text_content()
    (profile / ".lock").unlink(missing_ok=True)
    (profile / ".lock").mkdir()
    try:
        answer.get_by_text("This should have been…").click()
        button(answer, "no").click()
        expect(page.get_by_role("alert")).to_contain_text("That was not saved")
        settled(page)
        expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
        expect(answer.locator(".bars")).to_have_text(before)
    finally:
        (profile / ".lock").rmdir()


def test_tags_are_taught_together(page, server):
    answer = write_question(page, "What is mentioned?", "refund, weather", "tags")
    answer.get_by_text("This should have been…").click()
    for tag in answer.get_by_role("button", pressed=False).filter(has_not_text="Teach").all()[::-1]:
        tag.click()
    button(answer, "Teach these tags").click()
    expect(answer).to_contain_text("Taught, not predicted")
    assert taught(server)[0][1] == ["refund", "weather"]


def test_a_wrong_key_is_told_and_the_right_one_never_is(locked_page):
    page = locked_page
    enter_key(page, "ключ")
    expect(page.get_by_role("alert")).to_have_text("That API key is wrong.")
    page.route("**/late", lambda route: held.append(route), times=1)
    held = []
    with page.expect_request("**/late"):
        page.evaluate("import('./pages/api.js').then(api => { window.late = api.call('late').catch(e => e.status) })")
    enter_key(page, KEY)
    expect(page.locator(".answer")).to_have_count(5)
    held[0].continue_()  # sent with the wrong key
    assert page.evaluate("window.late") == 404
    expect(page.get_by_role("dialog")).to_have_count(0)


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        (lambda route: route.abort(), "The server does not answer"),
        (lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"), "HTTP 502"),
        (lambda route: route.fulfill(status=502, json={"message": "Bad gateway"}), "HTTP 502"),
        (lambda route: route.fulfill(status=200, body="<h1>Sign in</h1>"), "did not come from Yeanay"),
    ],
)
def test_a_failed_call_is_told_in_plain_words_and_can_be_tried_again(page, fault, told):
    page.route("**/v1/systemone", fault, times=1)
    page.get_by_label("State", exact=True).fill(STATE)
    expect(page.get_by_role("alert")).to_contain_text(told)
    expect(page.locator(".answer")).to_have_count(0)
    button(page, "Try again").click()
    expect(page.locator(".answer")).to_have_count(5)


@pytest.mark.parametrize("state", [HOSTILE, {"order": 12345678901234567891, "paid": True, "note": HOSTILE}])
def test_the_copied_code_runs_and_gets_the_same_reply(page, server, state):
    page.get_by_label("State", exact=True).fill(state if isinstance(state, str) else json.dumps(state, indent=1))
    wanted = server.ask(state, yeanay.preset("triage")).json()
    for language, program in (("curl", "sh"), ("Python", sys.executable)):
        button(page, f"Copy as {language}").click()
        code = page.evaluate("navigator.clipboard.readText()")
        assert KEY not in code
        printed = subprocess.check_output([program, "-c", code], env=os.environ | {"YEANAY_API_KEY": KEY})
        assert json.loads(printed) == wanted


def test_a_rule_uses_the_state_and_the_other_answers(page):
    page.get_by_label("State", exact=True).fill(json.dumps({"amount": 201, "text": STATE}))
    write_question(page, "Does the customer want a refund?", kind="noul")
    page.get_by_label("Name").fill("refund")
    rule = write_question(page, "state.amount > 200 && answers.refund", kind="rule")
    expect(rule.locator(".verdict")).to_have_text("yes")
    expect(rule.get_by_text("This should have been…")).to_have_count(0)
    page.get_by_label("Instructions").last.fill("state.amont > 200")
    expect(page.get_by_role("alert")).to_contain_text("amont")


def test_the_fallback_is_asked_only_on_request_and_its_share_is_shown(browser, tmp_path):  # noqa: F811
    with (
        remote(answering(lambda *_: "desk 2")) as larger,
        serving("--fallback", larger.url, "--target-accuracy=0.9", "--profile", tmp_path) as server,
        visit(browser, server.url) as page,
    ):
        settled(page)
        answer = write_question(page, "Which desk?", DESKS)
        assert not larger.requests
        button(page, "Ask with the fallback").click()
        expect(answer).to_contain_text("desk 2From the fallback")
        expect(page.locator("#fallback")).to_contain_text("1 answer0%answered locally")
        larger.respond = lambda _: (401, {})
        page.get_by_label("State", exact=True).fill("Another text")
        button(page, "Ask with the fallback").click()
        expect(answer).to_contain_text("The fallback failed")


def test_on_a_phone_in_light_and_dark(page):
    page.set_viewport_size({"width": 340, "height": 700})
    correct(write_question(page, "Which" * 18, "a" * 90 + "\nb\nc"), "a" * 90)
    page.locator(".lesson summary").click()
    expect(page.locator(".example")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert page.get_by_label("Instructions").evaluate_all("all => all.every(one => one.scrollWidth <= one.clientWidth)")
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_what_was_read_is_highlighted(page):
    turns = [{"role": "user", "content": "Hello there"}, {"role": "user", "content": f"No, stop. {HOSTILE}"}]
    page.get_by_label("State", exact=True).fill(json.dumps({"messages": turns}))
    answer = write_question(page, "Did the user confirm?", kind="noul")
    page.get_by_label("About").fill("messages[-1].content")
    expect(answer.locator("mark")).to_have_text(turns[1]["content"])
    expect(answer.locator("blockquote code")).to_contain_text("messages")
    expect(page.locator("main img")).to_have_count(0)
