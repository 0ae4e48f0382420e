"""The MCP SDK's own client drives every tool."""

import asyncio
import csv
import json
import os
import signal
import subprocess
import sys

from mcp import Client, StdioServerParameters
from remotes import answering, remote
from serving import DESK, DESK_EXAMPLES, QUESTIONS, STATE, TOPICS

import yeanay
from yeanay.backends.encoder import cache

COMMAND = ["-m", "yeanay", "mcp", "--model=fast", "--threads=1"]


def with_client(script, *options):
    async def run():
        server = StdioServerParameters(
            command=sys.executable, args=[*COMMAND, *map(str, options)], env=dict(os.environ)
        )
        async with Client(server) as client:
            await script(client)

    asyncio.run(run())


async def result_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


def test_the_tools_give_the_python_replies_and_name_bad_input(fast):
    async def script(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert not tools.pop("decide_file").annotations.read_only_hint
        assert list(tools) == ["decide", "decide_many", "run_preset"]
        assert all(tool.output_schema and tool.annotations.read_only_hint for tool in tools.values())
        assert "lowest first" in json.dumps(tools["decide"].input_schema)
        assert "triage" in tools["run_preset"].input_schema["properties"]["preset"]["enum"]

        asked = QUESTIONS | {"number": {"type": "choice", "instructions": "How many charges?", "criteria": [1, 2]}}
        asked |= {"topics": TOPICS}
        decided = await result_of(client, "decide", state=STATE, questions=asked, min_confidence=0.9)
        assert decided == fast.predict(STATE, asked, 0.9)
        states = [STATE, {"body": "The app crashes"}]
        many = await result_of(client, "decide_many", states=states, questions=QUESTIONS)
        assert many["results"] == fast.predict_batch(states, QUESTIONS)
        preset = await result_of(client, "run_preset", preset="triage", state=STATE)
        assert preset == fast.predict(STATE, yeanay.preset("triage"))

        for tool, arguments, cause in [
            ("decide", {"state": STATE, "questions": {"q": {"type": "noul", "instruction": "Ok?"}}}, "'instructions'"),
            ("decide_many", {"states": [STATE, None], "questions": QUESTIONS}, "states[1]"),
            ("decide_many", {"states": ["a"] * 1_025, "questions": QUESTIONS}, "1,024"),
            ("run_preset", {"state": STATE, "preset": "triage", "min_confidnce": 0.9}, "'min_confidence'"),
            ("decide", {"state": STATE, "questions": QUESTIONS, "threshold": 0.9}, "unknown field 'threshold'"),
            ("decide_many", {"states": ["a"] * 100, "questions": {"q" * 400_000: {"type": "noul"}}}, "characters in"),
            ("run_preset", {"state": STATE, "preset": "other"}, "there is triage"),
        ]:
            result = await client.call_tool(tool, arguments)
            assert result.is_error
            assert cause in result.content[0].text

    with_client(script)


def test_a_file_is_answered_into_a_new_file(tmp_path):
    source, out = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text(f"id,body\n1,{STATE}\n2,The app crashes with an error\n")
    arguments = {"source": str(source), "out": str(out), "questions": {"team": QUESTIONS["team"]}, "text": ["body"]}

    async def script(client):
        assert (await result_of(client, "decide_file", **arguments))["rows"] == 2
        for change, cause in [({}, "exists"), ({"out": "out.csv"}, "absolute"), ({"out": str(source)}, "the input")]:
            assert cause in (await client.call_tool("decide_file", arguments | change)).content[0].text

    with_client(script)
    assert [row["team"] for row in csv.DictReader(out.read_text("utf-8-sig").splitlines())] == ["billing", "technical"]


def test_learn_and_forget(tmp_path):
    async def script(client):
        async def decide():
            return await result_of(client, "decide", state="What is my password?", questions={"desk": DESK})

        before = await decide()
        assert (await result_of(client, "learn", name="desk", question=DESK, examples=DESK_EXAMPLES))["examples"] == 8
        learned = await decide()
        assert learned["answers"]["desk"]["choice"] == "desk 2"
        stored = yeanay.load("fast", profile=tmp_path / "new", threads=1)
        assert stored.predict("What is my password?", {"desk": DESK}) == learned != before

        reworded = DESK | {"instructions": "Which desk is best?"}
        refusal = await client.call_tool("decide", {"state": STATE, "questions": {"desk": reworded}})
        assert "carry_over tool" in refusal.content[0].text
        assert await result_of(client, "carry_over", name="desk", question=reworded) == {"examples": 8}
        soft = [{"state": STATE, "label": {"desk 1": 0.7, "desk 2": 0.3}}]
        report = await result_of(client, "learn", name="desk", question=reworded, examples=soft, target_accuracy=0.9)
        assert (report["sampled"], report["calibration"]["target_accuracy"]) == (1, 0.9)
        assert await result_of(client, "forget", name="desk") == {"forgotten": True}
        assert await decide() == before

        text, asked = '{"id": 7}', {"desk": DESK}
        for label in DESK["criteria"]:
            await result_of(client, "learn", name="desk", question=DESK, examples=[{"state": text, "label": label}])
            reply = await result_of(client, "decide", state=text, questions=asked)
            assert reply["answers"]["desk"]["choice"] == label
            assert await result_of(client, "decide_many", states=[text], questions=asked) == {"results": [reply]}

    with_client(script, "--profile", tmp_path / "new")


def test_the_fallback_answers_and_what_it_taught_is_saved(tmp_path):
    async def script(client):
        assert all(tool.annotations.open_world_hint for tool in (await client.list_tools()).tools)
        answer = (await result_of(client, "decide", state=STATE, questions={"desk": DESK}))["answers"]["desk"]
        assert (answer["choice"], answer["source"]) == ("desk 2", "fallback")

    with remote(answering(lambda *_: "desk 2")) as larger:
        with_client(script, "--fallback", larger.url, "--target-accuracy=0.9", "--profile", tmp_path)
    assert STATE in (tmp_path / "profile.json").read_text()


def test_standard_output_is_only_protocol_while_the_model_is_first_prepared(tmp_path):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {
            "id": 2,
            "method": "tools/call",
            "params": {"name": "run_preset", "arguments": {"preset": "guard", "state": "Hi"}},
        },
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    cold = os.environ | {"YEANAY_CACHE": str(tmp_path)}
    with subprocess.Popen([sys.executable, *COMMAND], **pipes, env=cold, text=True) as process:
        replies = []
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)
            replies += [json.loads(process.stdout.readline())] if "id" in message else []
        rest, errors = process.communicate(timeout=120)
    assert "jailbreak" in replies[1]["result"]["structuredContent"]["answers"]
    assert (rest, "Preparing" in errors, process.returncode) == ("", True, 0)


def test_ctrl_c_stops_it_and_a_tilde_is_the_home_folder(tmp_path):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    home = os.environ | {"HOME": str(tmp_path), "YEANAY_CACHE": str(cache.cache_folder())}
    with subprocess.Popen([sys.executable, *COMMAND, "--profile=~/new"], **pipes, env=home, cwd=tmp_path) as process:
        os.write(process.stdin.fileno(), b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert process.stdout.readline()
        process.send_signal(signal.SIGINT)
        process.wait(30)
        assert b"Traceback" not in process.stderr.read()
    assert (tmp_path / "new").is_dir()


def test_a_wrong_option_is_refused_at_the_start(run_cli):
    assert "no model" in run_cli("mcp", "--model=none", expect=2, input="").stderr
    assert "--profile" in run_cli("mcp", "--target-accuracy=0.9", expect=2, input="").stderr
    assert "URL" in run_cli("mcp", "--fallback=nowhere", expect=2, input="").stderr
