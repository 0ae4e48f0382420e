"""Learning over HTTP, and specialists that change while the server runs."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from serving import DESK, DESK_EXAMPLES, KEY, QUESTIONS, STATE, serving, wait_for

import yeanay
from yeanay.backends.specialist import FILE, make_specialist, width_of, write_specialist

LESSON = {"name": "desk", "question": DESK, "examples": DESK_EXAMPLES}
NEW_STATES = {"The parcel is still not here": "desk 1", "What is my password?": "desk 2"}


@pytest.fixture(scope="module")
def versions(fast):
    base, random = fast.models.get("fast"), np.random.default_rng(0)
    width = width_of(base)
    weights = [np.eye(width) + random.normal(0, 0.02, (width, width)) for _ in range(2)]
    return [make_specialist(weight, np.zeros(width), base.fingerprint) for weight in weights]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, versions):
    folder = tmp_path_factory.mktemp("served")
    write_specialist(folder / "named", versions[0])
    (folder / "all").mkdir()
    return folder


@pytest.fixture(scope="module")
def server(folder):
    options = [
        "--profile",
        folder / "profile",
        "--specialist",
        f"tone={folder / 'named'}",
        "--specialists",
        folder / "all",
    ]
    with serving(*options, key=KEY) as running:
        yield running


def shares(reply):
    return [answer["probabilities"] for answer in reply["answers"].values()]


def serves(server, name, specialist):
    wanted = specialist and specialist.fingerprint
    wait_for(lambda: server.client.get("/health").json()["specialists"].get(name) == wanted)


def test_what_was_acknowledged_survives_a_kill(tmp_path):
    with serving("--profile", tmp_path) as server:
        assert server.client.post("/v1/learn", json=LESSON).json()["examples"] == 8
        server.process.kill()
    engine = yeanay.load("fast", profile=tmp_path, threads=1)
    assert {s: engine.predict(s, {"desk": DESK})["answers"]["desk"]["choice"] for s in NEW_STATES} == NEW_STATES


def test_learn_and_forget(server, folder):
    def answers():
        return {state: server.ask(state, {"desk": DESK}).json()["answers"]["desk"] for state in NEW_STATES}

    before = answers()
    with ThreadPoolExecutor(4) as pool:
        lessons = [LESSON | {"examples": [example]} for example in DESK_EXAMPLES]
        counts = pool.map(lambda lesson: server.client.post("/v1/learn", json=lesson).json()["examples"], lessons)
    assert sorted(counts) == list(range(1, 9))
    assert {state: answer["choice"] for state, answer in answers().items()} == NEW_STATES
    assert server.client.post("/v1/forget", json={"name": "desk"}).json() == {"forgotten": True}
    assert answers() == before
    assert "parcel" not in (folder / "profile" / "profile.json").read_text()
    assert server.client.post("/v1/forget", json={"name": "desk"}).json() == {"forgotten": False}


def test_forget_covers_what_another_process_saved(server, folder):
    other = yeanay.load("fast", threads=1)
    other.learn("theirs", DESK, [("Their parcel", "desk 1")])
    other.save(folder / "profile")
    assert server.client.post("/v1/forget", json={"name": "theirs"}).json() == {"forgotten": True}
    assert "Their parcel" not in (folder / "profile" / "profile.json").read_text()


def test_a_failed_write_is_not_acknowledged(tmp_path):
    with serving("--profile", tmp_path) as server:
        before = server.ask(questions={"desk": DESK}).json()
        (tmp_path / "profile.json").mkdir()
        response = server.client.post("/v1/learn", json=LESSON)
        assert (response.status_code, "not on disk" in response.text) == (500, True)
        assert server.ask(questions={"desk": DESK}).json() == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": ["desk"]}, "name must be"),
        ({"question": "Which desk?"}, "must be an object"),
        ({"examples": [{"state": "a"}]}, "examples[0] needs"),
        ({"examples": [*DESK_EXAMPLES, {"state": "a", "label": "desk 3"}]}, "examples[8]"),
        ({"examples": [{"state": "a", "label": "desk 1", "sampled": True}]}, "unknown field 'sampled'"),
        ({"sampled": "false"}, "true or false"),
        ({"target_acuracy": 0.9}, "did you mean 'target_accuracy'"),
        ({"target_accuracy": 90}, "90"),
    ],
)
def test_a_bad_lesson_teaches_nothing(server, change, cause):
    response = server.client.post("/v1/learn", json=LESSON | change)
    assert (response.status_code, cause in response.json()["detail"]) == (422, True)
    assert server.client.post("/v1/forget", json={"name": "desk"}).json() == {"forgotten": False}


def test_the_model_field_picks_a_specialist(server, folder, fast):
    special = shares(fast.predict(STATE, QUESTIONS, specialist=folder / "named"))
    assert shares(server.ask(model="tone").json()) == special != shares(server.ask().json())
    assert "as jev:tone" in server.ask(model="jev-tone").text
    jev = server.ask(model="jev:tone").json()["answers"]
    assert (jev["team"]["probabilities"], "x_answer_confidence" in jev["team"]) == (special[0], True)
    assert "tone" in [model["name"] for model in server.client.get("/v1/models").json()["models"]]
    for name in ("tonne", str(folder / "named"), "../named"):
        assert server.ask(model=name).status_code == 422


def test_a_folder_is_added_replaced_damaged_and_withdrawn(server, folder, versions):
    place, seen = folder / "all" / "new", []
    for version in versions:
        write_specialist(place, version)
        serves(server, "new", version)
        seen.append(server.ask(model="new").json())
    assert seen[0] != seen[1]
    (place / FILE).write_bytes(b"half a file")
    wait_for(lambda: "'new' keeps its last version" in server.log.read_text())
    assert server.ask(model="new").json() == seen[1]
    shutil.rmtree(place)
    serves(server, "new", None)
    assert server.ask(model="new").status_code == 422


def test_a_request_in_flight_sees_one_version(server, folder, versions):
    write_specialist(place := folder / "all" / "swapped", versions[0])
    serves(server, "swapped", versions[0])
    state = STATE * 20
    first, body = server.ask(state, model="swapped").json(), {"states": [state] * 80, "questions": QUESTIONS}
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(server.client.post, "/v1/systemone/batch", json=body | {"model": "swapped"})
        server.wait_until_holding(1)
        assert server.ask(state, model="swapped").json() == first
        write_specialist(place, versions[1])
        serves(server, "swapped", versions[1])
        assert server.ask(state, model="swapped").json() != first
    assert running.result().json()["results"] == [first] * 80


def test_a_specialist_cannot_take_a_models_name(server, folder, versions):
    write_specialist(folder / "all" / "fast", versions[0])
    wait_for(lambda: "'fast' is not served" in server.log.read_text())
    assert server.ask(model="fast").json() == server.ask().json()
