"""The same call as OpenRouter, Vercel and OpenAI spell it."""

import openai
import pytest
from serving import KEY, QUESTIONS, STATE, TEAM, serving

PREDICATE = {"type": "predicate", "instructions": QUESTIONS["refund"]["instructions"]}
CHOICE = {
    "type": "choice",
    "name": "team",
    "instructions": TEAM["instructions"],
    "choices": [{"value": label, "description": text} for label, text in TEAM["criteria"].items()],
}
SCORE = {
    "type": "score",
    "instructions": [{"type": "input_text", "text": QUESTIONS["anger"]["instructions"]}],
    "levels": [{"label": label} for label in QUESTIONS["anger"]["criteria"]],
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving("--specialists", tmp_path_factory.mktemp("none"), key=KEY) as running:  # so names are read strictly
        yield running


@pytest.fixture
def decide(server):
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key=KEY, _strict_response_validation=True) as client:

        def create(given, *questions, **ours):
            return client.decisions.create(model="gpt-6-luna", input=given, questions=questions, extra_body=ours)

        yield create


@pytest.mark.parametrize("path", ["/v1/systemone", "/api/v1/systemone", "/api/alpha/decisions"])
@pytest.mark.parametrize("model", ["typesafe/jev-1.13", "~typesafe/jev-latest", "typesafe-ai/jev"])
def test_a_gateways_paths_and_names_get_jevs_reply(server, path, model):
    body = {"model": model, "state": STATE, "questions": QUESTIONS, "provider": {"sort": "price"}}
    assert server.client.post(path, json=body).json() == server.ask(model="jev-latest").json()
    assert server.client.post(path, json=body, headers={"Authorization": "Bearer no"}).status_code == 401


def test_a_boolean_is_answered_with_a_probability(server):
    questions = QUESTIONS | {"refund": QUESTIONS["refund"] | {"type": "boolean"}}
    answer = server.ask(questions=questions, model="typesafe-ai/jev").json()["answers"]["refund"]
    assert (answer["type"], answer["probability"]) == ("boolean", server.ask().json()["answers"]["refund"]["noul"])


@pytest.mark.parametrize("given", [STATE, [{"role": "user", "content": [{"type": "input_text", "text": STATE}]}]])
def test_openais_client_gets_our_answers(server, decide, given):
    ours = server.ask().json()["answers"]
    refund, team, anger = decide(given, PREDICATE, CHOICE, SCORE).answers
    assert (refund.name, refund.probability) == (None, ours["refund"]["noul"])
    assert (team.name, team.choice) == ("team", "billing")
    assert {option.value: option.probability for option in team.probabilities} == ours["team"]["probabilities"]
    assert (anger.score, anger.probabilities[2].label) == (ours["anger"]["score"], "furious")


def test_a_chat_boolean_options_and_a_gate(decide):
    chat = [{"role": "assistant", "content": "How can I help?"}, {"role": "user", "content": STATE}]
    either = CHOICE | {"choices": [{"value": True, "description": "billing"}, {"value": False, "description": "bugs"}]}
    assert decide(chat, either).answers[0].choice is True
    assert decide(chat, SCORE, min_confidence=1).answers[0].type == "refusal"


@pytest.mark.parametrize(
    ("given", "questions", "cause"),
    [
        ([{"role": "user", "content": [{"type": "input_image", "image_url": "data:,"}]}], [PREDICATE], "only parts"),
        (STATE, [CHOICE, PREDICATE | {"name": "team"}], "two questions"),
        (STATE, [CHOICE | {"choices": [{"value": "a"}, {"value": "a"}]}], "twice"),
        (STATE, [CHOICE | {"choices": ["a", "b"]}], "choices.0"),
    ],
)
def test_a_bad_decision_names_the_cause(decide, given, questions, cause):
    with pytest.raises(openai.UnprocessableEntityError, match=cause):
        decide(given, *questions)
