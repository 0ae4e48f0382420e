"""The OpenAPI document is true: schemathesis generates requests from it, valid and not, and checks the replies."""

import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from serving import DESK, DESK_EXAMPLES, KEY, QUESTIONS, STATE, TOPICS, serving

FOCUSED = {"refund": QUESTIONS["refund"] | {"about": "a"}, "big": {"type": "rule", "expression": "state.n > 2"}}
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving("--profile", tmp_path_factory.mktemp("profile"), key=KEY) as running:
        yield running


def test_schemathesis_finds_nothing(server, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json", "--checks", CHECKS]
    command += [
        "--header",
        f"Authorization: Bearer {KEY}",
        "--phases",
        "fuzzing",
        "--max-examples",
        "30",
        "--seed",
        "1",
    ]
    command += ["--suppress-health-check", "all", "--request-timeout", "120"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert server.metric('yeanay_requests_total{route="/v1/systemone",status="200"}')


@pytest.mark.parametrize("model", ["auto", "jev-latest"])
@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/systemone", {"state": STATE, "questions": QUESTIONS | {"topics": TOPICS}, "min_confidence": 1}),
        ("/v1/systemone/batch", {"states": [STATE, {"a": 1}], "questions": QUESTIONS}),
        ("/v1/learn", {"name": "desk", "question": DESK, "examples": DESK_EXAMPLES, "target_accuracy": 0.9}),
        ("/v1/systemone", {"state": {"a": STATE, "n": 3}, "questions": FOCUSED}),
        ("/v1/decisions", {"input": STATE, "questions": [{"type": "predicate", "instructions": "Refund?"}]}),
        ("/v1/examples", {"name": "desk", "question": DESK}),
        ("/v1/examples/remove", {"name": "desk", "question": DESK, "ids": []}),
    ],
)
def test_real_calls_use_no_field_that_the_document_lacks(server, model, path, body):
    document = server.client.get("/openapi.json").json()
    operation, body = document["paths"][path]["post"], body | {"model": model}

    def check(value, part):
        jsonschema.validate(
            value, part["content"]["application/json"]["schema"] | {"components": document["components"]}
        )

    check(body, operation["requestBody"])
    for shape in document["components"]["schemas"].values():
        shape["additionalProperties"] = False
    check(server.client.post(path, json=body).json(), operation["responses"]["200"])
