"""Listing, removing, undoing and carrying over a profile's examples through HTTP."""

import random

import pytest
from serving import DESK, DESK_EXAMPLES, STATE, TOPICS, serving

import yeanay
from yeanay.profile.storage import Store

NAMED = {"name": "desk", "question": DESK}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("profile")


@pytest.fixture(scope="module")
def running(folder):
    with serving("--profile", folder) as server:
        yield server


@pytest.fixture
def server(running):
    yield running
    send(running, "forget", name="desk")


def send(server, path, status=200, **body):
    response = server.client.post(f"/v1/{path}", json=body)
    assert response.status_code == status, response.text
    return response.json()


def test_examples_are_listed_newest_first_and_removed_by_id(server, folder):
    send(server, "learn", **NAMED, examples=DESK_EXAMPLES, sampled=True)
    listed = send(server, "examples", **NAMED, offset=1, limit=2)
    assert listed["count"] == 8
    assert [row["state"] for row in listed["examples"]] == [DESK_EXAMPLES[6]["state"], DESK_EXAMPLES[5]["state"]]
    [late] = send(server, "examples", **NAMED, state=" My parcel  is late\n")["examples"]
    assert (late["label"], late["sampled"], late["source"]) == ("desk 1", True, "person")
    assert send(server, "examples/remove", **NAMED, ids=[late["id"], "none"])["removed"] == 1
    assert "is late" not in (folder / "profile.json").read_text()
    [lesson] = server.client.get("/v1/profile").json()["lessons"]
    assert (lesson["name"], lesson["examples"]) == ("desk", 7)


def test_any_run_of_changes_is_undone_exactly(server, folder):
    def stored():
        lessons = Store(folder).read().values()
        return [(dict(one.examples), dict(one.calibration), one.target_accuracy) for one in lessons]

    other = yeanay.load("fast", threads=1)
    other.calibrate("desk", DESK, [(f"{n} {row['state']}", row["label"]) for n in range(4) for row in DESK_EXAMPLES])
    other.save(folder)
    send(server, "learn", **NAMED, examples=DESK_EXAMPLES[:1])
    draw, history = random.Random(0), []
    for _ in range(12):
        before = stored()
        if draw.random() < 0.3:
            ids = [row["id"] for row in send(server, "examples", **NAMED, limit=2)["examples"]]
            reply = send(server, "examples/remove", **NAMED, ids=ids)
        else:
            state = draw.choice(["My parcel is late", "0 My parcel is late", "Hello"])
            label = draw.choice(["desk 1", "desk 2", {"desk 1": 0.25, "desk 2": 0.75}])
            extra = draw.choice([{}, {"sampled": True}, {"target_accuracy": 0.8}])
            reply = send(server, "learn", **NAMED, examples=[{"state": state, "label": label}], **extra)
        history.append((reply["undo"], before))
    for token, before in reversed(history):
        send(server, "undo", undo=token)
        assert stored() == before
    assert "each once" in send(server, "undo", 422, undo=token)["detail"]


def test_what_was_forgotten_cannot_be_brought_back(server):
    send(server, "learn", **NAMED, examples=DESK_EXAMPLES[:1])
    token = send(server, "learn", **NAMED, examples=[DESK_EXAMPLES[0] | {"label": "desk 2"}])["undo"]
    send(server, "forget", name="desk")
    send(server, "undo", 422, undo=token)


def test_a_target_gates_the_answers(server):
    send(server, "learn", **NAMED, examples=DESK_EXAMPLES, target_accuracy=0.99)
    answer = server.ask(questions={"desk": DESK}, model="jev-1").json()["answers"]["desk"]
    assert (answer["x_abstained"], answer["x_abstention_threshold"]) == (True, 1)


def test_tags_are_learned(server):
    send(server, "learn", name="desk", question=TOPICS, examples=[{"state": STATE, "label": ["the weather"]}])
    assert server.ask(questions={"desk": TOPICS}).json()["answers"]["desk"]["tags"] == ["the weather"]


def test_a_reworded_question_is_refused_until_its_examples_are_carried_over(server):
    send(server, "learn", **NAMED, examples=DESK_EXAMPLES)
    reworded = DESK | {"criteria": ["parcels", "desk 2"]}
    refusal = server.ask(questions={"desk": reworded})
    assert (refusal.status_code, "/v1/carry-over" in refusal.text) == (409, True)
    assert server.ask(questions={"desk": reworded}, model="jev-1").status_code == 422
    assert "'desk 1'" in send(server, "carry-over", 422, name="desk", question=reworded)["detail"]
    assert send(server, "carry-over", name="desk", question=reworded, rename={"desk 1": "parcels"}) == {"examples": 8}
    assert server.ask("My parcel is late", {"desk": reworded}).json()["answers"]["desk"]["choice"] == "parcels"
