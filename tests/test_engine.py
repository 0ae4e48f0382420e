"""The Python interface, as a user calls it."""

import enum
import json
import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Literal

import pydantic
import pytest

import yeanay
from yeanay import extract
from yeanay.presets import PRESETS

TEAM = {"type": "choice", "instructions": "Which team?", "criteria": {"technical": "bugs", "billing": "payments"}}
ANGRY = {"type": "score", "instructions": "How angry is the writer?", "criteria": ["calm", "annoyed", "furious"]}
REFUND = {"type": "noul", "instructions": "Does the customer ask for a refund?"}
TICKET = "You charged my card twice! This is outrageous. Refund the payment now."


@pytest.fixture(scope="module")
def auto():
    return yeanay.load(threads=1)


def test_the_reply_has_the_documented_shape(auto):
    reply = auto.predict({"body": TICKET}, {"team": TEAM, "angry": ANGRY, "refund": REFUND})
    assert json.loads(json.dumps(reply)) == reply
    assert reply["model"] == "yeanay-default"
    team, angry, refund = reply["answers"].values()
    assert team["choice"] == "billing"
    assert list(team["probabilities"]) == ["technical", "billing"]
    assert team["answer_confidence"] == team["probabilities"]["billing"]
    shares = list(angry["probabilities"].values())
    assert angry["score"] == pytest.approx(shares[1] + 2 * shares[2], abs=3e-4)
    assert angry["score"] > 1
    assert angry["confidence"] == pytest.approx(1 + sum(p * math.log(p) for p in shares) / math.log(3), abs=2e-3)
    assert angry["legend"] == {"0": "calm", "1": "annoyed", "2": "furious"}
    assert refund["noul"] == refund["confidence"] > 0.7
    assert "abstained" not in refund
    assert reply["usage"]["input_tokens"] > reply["usage"]["state_tokens"] > 10


def test_min_confidence_abstains_but_keeps_the_answer(fast):
    asked = {"team": TEAM, "angry": ANGRY}
    plain = fast.predict(TICKET, asked)["answers"]["angry"]
    for threshold, abstained in [(plain["answer_confidence"], False), (plain["answer_confidence"] + 1e-4, True)]:
        answers = fast.predict(TICKET, asked, min_confidence={"score:3-5": threshold})["answers"]
        assert answers["angry"]["abstained"] is abstained
        assert answers["angry"]["score"] == plain["score"]
        assert "abstained" not in answers["team"]


def test_a_batch_equals_single_calls_from_many_threads(fast):
    states = [f"Ticket {number}: " + TICKET[: 5 * number] for number in range(12)]
    asked = [{"team": TEAM, "own": {"type": "noul", "instructions": f"Is this ticket {n % 3}?"}} for n in range(12)]
    with ThreadPoolExecutor(6) as pool:
        singles = list(pool.map(fast.predict, states, asked))
    assert singles[::3] == fast.predict_batch(iter(states[::3]), asked[0])
    assert fast.predict_batch([], asked[0]) == []


@pytest.mark.parametrize(
    ("state", "model"),
    [
        ("ok", "default"),
        ("reset pin", "default"),
        ("Thanks 👍 the café was great", "default"),
        ("for (int i = 0; i < n; i++) { suma += datos[i]; }", "default"),
        ({"id": "a9f3-77", "user": "José Müller", "tags": ["sev1", "eu-west"]}, "default"),
        ("Mein Paket ist noch nicht angekommen", "multilingual"),
        ({"body": "Je voudrais être remboursé, s'il vous plaît."}, "multilingual"),
        ({"subject": "Order 12", "body": "我的包裹还没有到"}, "multilingual"),
        ("👍👍", "multilingual"),
        (f"{TICKET} {TICKET} Regards, 张伟", "default"),
        (f"{TICKET} {TICKET} He wrote: 我想要退款，我被收费了两次", "default"),
        (f"{TICKET} " * 12 + "此邮件及其附件含有保密信息，仅限收件人使用", "default"),
        ({"notes": [TICKET] * 4, "body": "Моя посылка до сих пор не пришла"}, "default"),
    ],
)
def test_auto_routes_by_language(auto, state, model):
    assert auto.predict(state, {"refund": REFUND})["model"] == f"yeanay-{model}"


def test_capitals_and_styled_letters_do_not_mislead_the_router(auto):
    shouted = {"status": "open", "body": "MI PEDIDO NO HA LLEGADO Y NADIE CONTESTA"}
    replies = auto.predict_batch([shouted, "𝗨𝗿𝗴𝗲𝗻𝘁: my parcel is late"], {"refund": REFUND})
    assert [reply["model"] for reply in replies] == ["yeanay-multilingual", "yeanay-default"]


def test_a_foreign_question_does_not_move_its_neighbours(auto):
    russian = {"type": "noul", "instructions": "Клиент просит вернуть деньги?"}
    mixed = auto.predict(TICKET, {"ru": russian, "team": TEAM})
    assert mixed["model"] == "yeanay-default+yeanay-multilingual"
    assert list(mixed["answers"]) == ["ru", "team"]
    assert mixed["answers"]["team"] == auto.predict(TICKET, {"team": TEAM})["answers"]["team"]


def test_auto_loads_only_what_it_needs():
    engine = yeanay.load(threads=1)
    engine.predict(TICKET, {"team": TEAM})
    assert list(engine.models.loaded) == ["default"]


@pytest.mark.parametrize("name", ["default", "fast"])
@pytest.mark.parametrize("text", ["我的包裹还没有到", "Моя посылка до сих пор не пришла", "لم يصل طردي بعد"])
def test_an_english_model_refuses_other_scripts(name, text):
    engine = yeanay.load(name, threads=1)
    with pytest.raises(yeanay.InputError, match=r"cannot read the state.*multilingual"):
        engine.predict(text, {"team": TEAM})
    with pytest.raises(yeanay.InputError, match="cannot read question 'q'"):
        engine.predict(TICKET, {"q": {"type": "choice", "criteria": [text, "other"]}})


def test_decide_reads_lettered_options_from_the_context(auto):
    context = (
        "Ticket: 'I was billed twice this month.'\nCategories:\nA: Broken screen\nB: Billing problem\nC: Late parcel"
    )
    result = auto.decide(
        context=context, predicate="Identify the category.", options=["A", "B", "C"], task_type="CHOICE"
    )
    assert result["decision"] == "B"
    assert result["confidence"] == result["distribution"]["B"]
    assert auto.decide(TICKET, "Is the writer upset?", ["true", "false"], "NOUL")["decision"] == "true"
    assert list(auto.decide(TICKET, "How angry?", task_type="SCORE")["distribution"]) == list("01234")
    with pytest.raises(yeanay.InputError, match="one true and one false"):
        auto.decide(TICKET, "Upset?", ["yes", "true"], "NOUL")


class Team(enum.Enum):
    BILLING = "billing"
    SHIPPING = "shipping"


class Ticket(pydantic.BaseModel):
    team: Team
    mood: Literal["happy", "angry"] | None
    wants_refund: bool = pydantic.Field(description="Does the customer ask for a refund?")
    anger: int = pydantic.Field(ge=1, le=5)


def test_extract_fills_a_model_or_a_schema(auto):
    ticket = auto.extract(TICKET, Ticket)
    assert (ticket.team, ticket.mood, ticket.wants_refund) == (Team.BILLING, "angry", True)
    assert auto.extract(TICKET, Ticket.model_json_schema()) == ticket.model_dump(mode="json")


@pytest.mark.parametrize("values", [{"BILLING": 1, "SHIPPING": 2}, {"BILLING": "x1", "SHIPPING": "x2"}])
def test_extract_reads_the_names_of_an_enum(fast, values):
    desks = enum.Enum("Desks", values)
    form = pydantic.create_model("Form", team=desks | None, desk=desks)
    for state, desk in [("My parcel has not been delivered", desks.SHIPPING), (TICKET, desks.BILLING)]:
        assert fast.extract(state, form) == form(team=desk, desk=desk)


def test_extract_takes_some_members_of_an_enum_and_an_optional_types_description(fast):
    class Form(pydantic.BaseModel):
        team: Literal[Team.BILLING, Team.SHIPPING]
        desk: Annotated[Team, pydantic.Field(description="Who should answer?")] | None

    assert extract.Form(Form).questions["desk"]["instructions"] == "Who should answer?"
    assert fast.extract(TICKET, Form).team is Team.BILLING


@pytest.mark.parametrize(
    ("bounds", "levels"),
    [
        ({"exclusiveMinimum": 0.5, "exclusiveMaximum": 3.5}, [1, 2, 3]),
        ({"exclusiveMinimum": 0, "maximum": 5_000, "multipleOf": 2_000}, [2_000, 4_000]),
        ({"minimum": -4, "exclusiveMaximum": 6, "multipleOf": 1.5}, [-3, 0, 3]),
    ],
)
def test_an_integers_levels_are_those_that_its_schema_allows(bounds, levels):
    form = extract.Form({"properties": {"size": {"type": "integer", **bounds}}})
    assert form.questions["size"]["criteria"] == list(map(str, levels))


def test_fields_are_asked_by_their_own_names(fast):
    class City(enum.Enum):
        """A city that we serve."""

        PARIS = "Paris"
        ROME = "Rome"

    class Trip(pydantic.BaseModel):
        origin: City
        goal: City = pydantic.Field(alias="finalDestination")
        by_air: bool = pydantic.Field(validation_alias=pydantic.AliasPath("means", 0))

    asked = [question["instructions"] for question in extract.Form(Trip).questions.values()]
    assert asked == [f"What is the {name}? {City.__doc__}" for name in ("origin", "final destination")] + ["By air?"]
    assert isinstance(fast.extract("From Paris to Rome by plane", Trip), Trip)


@pytest.mark.parametrize(
    "field",
    [
        {"type": "string"},
        {"type": "integer", "minimum": 0},
        {"$ref": "#/none"},
        {"$ref": "#/properties/name"},
        3,
        {"enum": "yes"},
    ],
)
def test_extract_names_a_field_that_it_cannot_fill(fast, field):
    with pytest.raises(yeanay.InputError, match="field 'name'"):
        fast.extract(TICKET, {"properties": {"name": field}})


@pytest.mark.parametrize("name", PRESETS)
def test_presets_are_valid_copies(fast, name):
    yeanay.preset(name).clear()
    assert fast.predict(TICKET, yeanay.preset(name))["answers"].keys() == PRESETS[name].keys() != set()


def test_importing_and_help_load_nothing_heavy():
    program = (
        "import sys, atexit, yeanay.cli; sys.argv = ['yeanay', '--help']; "
        "atexit.register(lambda: print(sorted({'numpy', 'onnxruntime', 'fastapi', 'torch'} & set(sys.modules)))); "
        "yeanay.cli.main()"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()[-1] == "[]"


def test_answering_needs_no_torch(fast):
    program = (
        "import sys, yeanay; yeanay.load('fast').predict('hi', yeanay.preset('guard')); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
