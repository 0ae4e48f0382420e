import json
import pickle
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.numpy import save_file

import yeanay
from yeanay.backends.base import Job, read_jobs
from yeanay.backends.specialist import FILE, make_specialist, read_specialist, width_of, write_specialist
from yeanay.cases import parse_case, write_cases
from yeanay.errors import YeanayError
from yeanay.questions import parse_questions
from yeanay.states import state_key
from yeanay.train import specialist as training
from yeanay.train.passes import predict

STORED = Path(__file__).parent / "fixtures" / "specialist-1"
QUESTIONS = {"shelf": {"type": "choice", "instructions": "Which shelf?", "criteria": ["K1", "K2"]}}
THINGS = {"K1": ["dog", "cat", "horse", "sheep", "goat", "cow"], "K2": ["car", "bus", "truck", "van", "train", "tram"]}
RECORDS = [
    {"state": wording.format(thing), "questions": QUESTIONS, "labels": {"shelf": shelf}}
    for shelf, things in THINGS.items()
    for thing in things
    for wording in ("a {}", "I saw the {} today", "my old {}", "that {} is big")
]


@pytest.fixture(params=["encoder", "laya"], scope="module")
def engine(request):
    model = "fast" if request.param == "encoder" else f"laya:{request.getfixturevalue('laya_folder')}"
    return yeanay.load(model, threads=1)


def load_again(engine):
    return yeanay.load(engine.models._sources.get("laya", "fast"), threads=1)


def base_of(engine):
    return engine.models.get(engine.models.names[0])


def random_specialist(engine, seed, size=0.02):
    width, chance = width_of(base_of(engine)), np.random.default_rng(seed)
    weight = np.eye(width) + size * chance.normal(size=(width, width))
    return make_specialist(weight, size * chance.normal(size=width), base_of(engine).fingerprint)


def test_a_stored_specialist_opens_and_is_written_back_the_same(tmp_path):
    stored = read_specialist(STORED)
    assert stored.weight.tolist() == (np.arange(9).reshape(3, 3) / 4).tolist()
    assert (stored.bias.tolist(), stored.base) == ([1, -2, 0.5], "ab" * 32)
    assert stored.temperatures == {"choice": 1.5, "score:3-5": 0.75}
    write_specialist(tmp_path, stored)
    assert (tmp_path / FILE).read_bytes() == (STORED / FILE).read_bytes().replace(b'format\\": 1', b'format\\": 2')


def test_each_specialist_has_its_own_fit_for_as_long_as_it_lives(tmp_path):
    engine, pairs = yeanay.load("fast", threads=1), [(r["state"], r["labels"]["shelf"]) for r in RECORDS[::12]]
    engine.learn("shelf", QUESTIONS["shelf"], pairs)
    weights, replies = random_specialist(engine, 0), []
    for temperature in (0.3, 1.0, 3.0):
        engine.specialists["mine"] = replace(weights, temperatures={"choice": temperature})
        replies.append(json.dumps(engine.predict("a zebra", QUESTIONS, specialist="mine")))
        assert len(engine.profile._fits._fits) == 2
    assert len(set(replies)) == 3
    engine.save(tmp_path)
    assert len(list(tmp_path.glob("encodings/*"))) == 1


def test_an_engine_with_a_specialist_can_be_pickled(tmp_path):
    engine = yeanay.load("fast", threads=1)
    write_specialist(tmp_path, random_specialist(engine, 0))
    engine.add_specialist("mine", tmp_path)
    engine.learn("shelf", QUESTIONS["shelf"], [("a dog", "K1"), ("a bus", "K2")])
    reply = engine.predict("a zebra", QUESTIONS, specialist="mine")
    assert pickle.loads(pickle.dumps(engine)).predict("a zebra", QUESTIONS, specialist="mine") == reply


def test_an_unchanged_file_is_read_once_and_a_replaced_one_again(tmp_path):
    for value in range(20):
        write_specialist(tmp_path, make_specialist(np.eye(2), np.full(2, value), "base"))
        assert read_specialist(tmp_path) is read_specialist(tmp_path)
        assert read_specialist(tmp_path).bias[0] == value


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data[:-5], "cannot read"),
        (lambda data: data[:-1] + b"\x01", "damaged"),
        (lambda data: data[:-4] + np.float32("nan").tobytes(), "NaN"),
        (lambda data: data.replace(b'format\\": 1', b'format\\": 9'), "needs a newer Yeanay"),
        (lambda data: data.replace(b"1.5", b"0.0"), "not a Yeanay specialist"),
        (lambda data: data.replace(b"[3,3]", b"[1,9]"), "d × d"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, change, cause):
    (tmp_path / FILE).write_bytes(change((STORED / FILE).read_bytes()))
    with pytest.raises(yeanay.InputError, match=cause):
        read_specialist(tmp_path)


def test_a_folder_without_a_specialist_is_refused(fast, tmp_path):
    with pytest.raises(yeanay.InputError, match="holds no specialist"):
        fast.predict("a", QUESTIONS, specialist=tmp_path)
    save_file({"weight": np.eye(2), "bias": np.zeros(2)}, tmp_path / FILE)
    with pytest.raises(yeanay.InputError, match="--import"):
        fast.predict("a", QUESTIONS, specialist=tmp_path)


def test_another_base_refuses_it(engine):
    with pytest.raises(yeanay.InputError, match="trained on another base"):
        engine.add_specialist("stored", STORED)


@pytest.mark.parametrize("model", ["auto", "default"])
def test_a_specialist_on_earlier_weights_answers_as_it_did(model, tmp_path):
    earlier, newest = yeanay.load("default@1", threads=1), yeanay.load(model, threads=1)
    write_specialist(tmp_path, random_specialist(earlier, 0))
    before = earlier.predict("a dog", QUESTIONS, specialist=tmp_path)
    assert newest.predict("a dog", QUESTIONS, specialist=tmp_path)["answers"] == before["answers"]
    assert newest.predict("a dog", QUESTIONS)["answers"] != earlier.predict("a dog", QUESTIONS)["answers"]


def test_the_identity_changes_no_answer_and_temperatures_apply(engine):
    identity, states = random_specialist(engine, 0, size=0), ["a dog", {"long": "my old bus " * 60}]
    plain = engine.predict_batch(states, QUESTIONS)
    assert engine.predict_batch(states, QUESTIONS, specialist=identity) == plain
    flat = engine.predict("a dog", QUESTIONS, specialist=replace(identity, temperatures={"choice": 1e9}))
    assert flat["answers"]["shelf"]["answer_confidence"] == 0.5 < plain[0]["answers"]["shelf"]["answer_confidence"]


def test_training_and_inference_apply_the_same_map():
    engine = yeanay.load("fast", threads=1, precision="float32")
    backend, specialist, cases = base_of(engine), random_specialist(engine, 1), list(map(parse_case, RECORDS[:3]))
    network = training.Network(backend.checkpoint)
    network.affine = torch.nn.Linear(specialist.bias.size, specialist.bias.size)
    network.affine.load_state_dict({"weight": torch.tensor(specialist.weight), "bias": torch.tensor(specialist.bias)})
    served = [
        reading.logits[0] for reading in read_jobs(backend, [Job(c.state, c.questions) for c in cases], specialist)
    ]
    assert np.array(served) == pytest.approx(np.array(predict(network, cases)), abs=2e-3)


@pytest.mark.parametrize("named", [True, False])
def test_a_call_under_way_keeps_the_version_that_it_began_with(engine, tmp_path, named):
    old, new = random_specialist(engine, 1), random_specialist(engine, 2)
    jobs = [Job(f"{number} my old dog " * 30, parse_questions(QUESTIONS)) for number in range(8)]

    def install(specialist):
        write_specialist(tmp_path, specialist)
        engine.add_specialist("shelves", tmp_path)

    install(old)
    chosen = "shelves" if named else tmp_path
    plans = [engine.prepare(job, specialist=chosen) for job in jobs]
    during = list(map(engine.reply, engine.run(plans, pause=lambda: install(new))))
    after = engine.answer(jobs, specialist=chosen)
    assert during == engine.answer(jobs, specialist=old) != after == engine.answer(jobs, specialist=new)


def test_threads_and_caches_never_mix_specialists(engine):
    choices = [None, random_specialist(engine, 3), random_specialist(engine, 4)]
    seen = [[] for _ in choices]
    expected = [load_again(engine).predict("a dog", QUESTIONS, specialist=one) for one in choices]

    def ask(index):
        seen[index] += [engine.predict("a dog", QUESTIONS, specialist=choices[index]) for _ in range(15)]

    threads = [threading.Thread(target=ask, args=[index]) for index in range(len(choices))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert seen == [[reply] * 15 for reply in expected]
    assert len(set(map(json.dumps, expected))) == len(choices)


def test_no_state_is_on_both_sides_of_the_split():
    respaced = [record | {"state": record["state"].replace(" ", "  ")} for record in RECORDS]
    kept, held = training.split(list(map(parse_case, RECORDS + respaced)))
    assert (len(kept), len(held)) == (76, 20)
    assert not {state_key(case.state) for case in kept} & {state_key(case.state) for case in held}


def first_trial(backend, records):
    cases = list(map(parse_case, records))
    return next(
        training.train_specialists(backend, cases, cases[:2], training.METHODS["tuned"], [0], torch.device("cpu"))
    )


def test_a_case_that_does_not_fit_is_named_before_training(engine):
    with pytest.raises(yeanay.InputError, match=r"case 'huge'.*over the limit"):
        first_trial(base_of(engine), [*RECORDS * 100, RECORDS[0] | {"id": "huge", "state": "a b " * 20_000}])


def test_a_changed_base_is_caught(laya_folder, monkeypatch):
    backend, fit = base_of(yeanay.load(f"laya:{laya_folder}", threads=1)), training.fit
    monkeypatch.setattr(training, "fit", lambda *given: (backend.tensors()["type_emb.weight"].add_(1), fit(*given))[1])
    with pytest.raises(YeanayError, match="changed the frozen base"):
        first_trial(backend, [RECORDS[0], RECORDS[-1]])


def test_yeanay_specialize_learns_a_task_and_reports_its_seeds(fast, tmp_path, run_here):
    unseen = [RECORDS[0] | {"state": f"a {thing}"} for thing in ("pig", "donkey", "rabbit")]
    unseen += [RECORDS[-1] | {"state": f"a {thing}"} for thing in ("lorry", "taxi", "jeep")]
    write_cases(tmp_path / "cases.jsonl", RECORDS)
    write_cases(test := tmp_path / "test.jsonl", unseen)
    arguments = ["specialize", tmp_path / "cases.jsonl", "--out", tmp_path / "out", "--model", "fast"]
    done = run_here(*arguments, "--seeds", 2, "--epochs", 8, "--test", test)
    assert "reproduces the base's 10 validation answers" in done.err
    assert "mean ± SD" in done.out
    report = json.loads((tmp_path / "out" / "specialist-report.json").read_text())
    losses = [min(run["losses"]) for run in report["seeds"]]
    assert losses[0] != losses[1]
    assert report["kept_seed"] == np.argmin(losses)
    assert report["suites"][test.name]["kept"]["paired"]["accuracy"]["difference"] > 0
    replies = fast.predict_batch(["a pig", "a taxi"], QUESTIONS, specialist=tmp_path / "out")
    assert [reply["answers"]["shelf"]["choice"] for reply in replies] == ["K1", "K2"]
    temperatures, own = read_specialist(tmp_path / "out").temperatures, base_of(fast).temperatures
    assert temperatures["noul"] == own["noul"]
    assert temperatures["choice"] != own["choice"]
    assert "add --replace" in run_here(*arguments, expect=2).err

    # Its own training rows are no evidence for a gate, however well it answers them.
    gated = yeanay.load("fast", threads=1)
    gated.calibrate("shelf", QUESTIONS["shelf"], [(r["state"], r["labels"]["shelf"]) for r in RECORDS], 0.8)
    assert gated.predict("a pig", QUESTIONS, specialist=tmp_path / "out")["answers"]["shelf"]["abstained"]


def test_a_shared_folder_holds_no_path_or_state(tmp_path, run_here):
    write_cases(cases := tmp_path / "cases.jsonl", RECORDS[::4])
    write_cases(held := tmp_path / "held.jsonl", RECORDS[:2])
    write_cases(test := tmp_path / "test.jsonl", [RECORDS[0], RECORDS[0] | {"state": "Тайная посылка"}])
    command = ["specialize", cases, "--out", tmp_path / "out", "--model", "fast", "--epochs", 1]
    assert "also in --validation" in run_here(*command, "--validation", cases, expect=2).err
    assert "Тайная" in run_here(*command, "--validation", held, "--test", test).err
    report = json.loads((tmp_path / "out/specialist-report.json").read_text())
    assert report["training_cases"] == 11  # one state was on both sides
    assert not any(text in str(report) for text in ("Тайная", str(tmp_path)))


def test_one_label_is_refused(tmp_path, run_here):
    write_cases(cases := tmp_path / "cases.jsonl", RECORDS[:12])
    assert "the label 'K1'" in run_here("specialize", cases, "--out", tmp_path, "--model", "fast", expect=2).err


def test_the_home_folder_may_be_written_as_a_tilde(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(STORED.parent))
    monkeypatch.setenv("YEANAY_CACHE", str(tmp_path))
    engine = yeanay.load("~/export-1", threads=1)
    write_specialist(tmp_path / "mine", written := random_specialist(engine, 0))
    monkeypatch.setenv("HOME", str(tmp_path))
    engine.add_specialist("mine", "~/mine")
    assert engine.specialists["mine"].fingerprint == written.fingerprint
