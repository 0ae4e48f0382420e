"""Headless Chromium drives the playground."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import KEY, STATE, serving

import yeanay

HOSTILE = '<img src=x onerror=alert(1)> it\'s $(echo run) `x` \\n "q" é'
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    return tmp_path_factory.mktemp("profile")


@pytest.fixture(scope="module")
def server(profile):
    with serving("--profile", profile, key=KEY) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, server):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page, requests, faults = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(server.url)
        expect(page.get_by_role("alert")).to_have_text("This server needs its API key.")
        page.keyboard.insert_text(KEY)
        expect(page.locator(".answer")).to_have_count(5)
        yield page
    assert not faults
    assert all(url.startswith(f"{server.url}/") for url in requests)


def add_choice(page, instructions, options):
    page.get_by_role("button", name="Add a question").focus()
    page.keyboard.press("Enter")
    page.keyboard.insert_text(instructions)
    for key in ("Shift+Tab", "Shift+Tab", "c", "Tab", "Tab", "Tab"):
        page.keyboard.press(key)
    page.keyboard.insert_text(options)
    expect(page.locator(".answer").last.locator(".bar")).to_have_count(len(options.splitlines()))
    expect(page.locator(".answer")).to_have_count(6)


def test_answers_follow_the_typing_and_the_preset(page, fast):
    page.get_by_label("State").fill(STATE)
    for preset in ("triage", "email"):
        page.get_by_label("Preset").select_option(preset)
        name, answer = next(iter(fast.predict(STATE, yeanay.preset(preset))["answers"].items()))
        first = page.locator(".answer").first
        expect(first.locator("h3")).to_have_text(name + answer["choice"])
        expect(first.locator(".best .share")).to_have_text(
            page.evaluate("share => (100 * share).toFixed(1) + '%'", answer["answer_confidence"])
        )
    fill, track = (first.locator(f".best .{part}").bounding_box()["width"] for part in ("fill", "track"))
    assert fill / track == pytest.approx(answer["answer_confidence"], abs=0.01)
    expect(page.locator("#timing")).to_contain_text("ms round trip")


def test_a_question_built_by_keyboard_stays_text_and_its_faults_are_named(page):
    add_choice(page, "Which?", f"{HOSTILE}\n__proto__\nother")
    assert set(page.locator(".answer").last.locator(".label").all_text_contents()) == {HOSTILE, "__proto__", "other"}
    expect(page.locator("main img")).to_have_count(0)
    page.keyboard.insert_text("\nother")
    expect(page.get_by_role("alert")).to_contain_text("“other” appears twice")
    page.get_by_label("Options").last.fill("")
    expect(page.locator(".answer")).to_have_count(5)  # an unfinished question holds up no other
    page.get_by_label("Remove this question").first.click()
    expect(page.locator(".answer")).to_have_count(4)


def test_a_look_at_a_preset_keeps_your_own_questions(page):
    add_choice(page, "Which?", "a\nb")
    for preset in ("guard", "email", "Your own"):
        page.get_by_label("Preset").select_option(label=preset)
    expect(page.get_by_label("Options").last).to_have_value("a\nb")
    expect(page.locator(".answer")).to_have_count(6)


def test_a_failed_call_is_told_in_plain_words(page):
    page.get_by_label("API key").fill("ключ")
    expect(page.get_by_role("alert")).to_have_text("That API key is wrong.")
    page.context.set_offline(True)
    page.get_by_label("API key").fill(KEY)
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")


@pytest.mark.parametrize("state", [HOSTILE, {"order": 12345678901234567891, "paid": True, "note": HOSTILE}])
def test_the_copied_code_runs_and_gets_the_same_reply(page, server, state):
    page.get_by_label("State").fill(state if isinstance(state, str) else json.dumps(state, indent=1))
    wanted = server.ask(state, yeanay.preset("triage")).json()
    for language, program in (("curl", "sh"), ("Python", sys.executable)):
        page.get_by_role("button", name=f"Copy as {language}").click()
        code = page.evaluate("navigator.clipboard.readText()")
        assert KEY not in code
        assert (
            json.loads(subprocess.check_output([program, "-c", code], env=os.environ | {"YEANAY_API_KEY": KEY}))
            == wanted
        )


def test_this_should_have_been(page, profile):
    page.get_by_label("State").fill("The roof of the greenhouse leaks.")
    add_choice(page, "Which desk?", "desk 1\ndesk 2\ndesk 3")
    answer = page.locator(".answer").last
    label = answer.locator(".label").last.text_content()
    answer.get_by_text("This should have been…").click()
    answer.get_by_role("button", name=label).click()
    expect(answer.locator("summary")).to_contain_text("Saved to the profile")
    assert json.loads((profile / "profile.json").read_text())["lessons"][0]["examples"] == [
        ["The roof of the greenhouse leaks.", label]
    ]
    expect(answer.locator(".verdict")).to_have_text(label)


def test_on_a_phone_in_light_and_dark(page):
    page.set_viewport_size({"width": 340, "height": 700})
    add_choice(page, "Which?", "a" * 90 + "\nb\nc")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.get_by_label("Name").last.fill("intent")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    assert page.get_by_label("Instructions").evaluate_all("all => all.every(one => one.scrollWidth <= one.clientWidth)")
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
