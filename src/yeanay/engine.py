"""The engine: the calls that users make."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, overload

from yeanay import rules
from yeanay.answers import MinConfidence, Reply
from yeanay.backends.base import Job
from yeanay.decision import Decision, as_decision, decision_question
from yeanay.extract import Form
from yeanay.files import from_home
from yeanay.laya_names import explaining_laya_calls, missing_method
from yeanay.pipeline import Folder, Pipeline
from yeanay.profile.calibration import Calibration
from yeanay.profile.lesson import parse_examples
from yeanay.profile.reports import Learned
from yeanay.questions import Question, parse_question, parse_questions
from yeanay.routing.models import Models
from yeanay.states import as_content, check_list

if TYPE_CHECKING:
    from pydantic import BaseModel

    from yeanay.fallback.remote import Remote

Questions = Mapping[str, Any]
Filled = TypeVar("Filled", bound="BaseModel")


@explaining_laya_calls
def load(
    model: Folder = "auto",
    *,
    profile: Folder | None = None,
    threads: int | None = None,
    precision: str = "int8",
    device: str = "cpu",
    fallback: str | Remote | None = None,
    target_accuracy: float | None = None,
) -> Engine:
    """Load a model.

    Args:
        model: `auto`, `default`, `fast`, `multilingual`, a version such as `default@1`, a folder,
            `laya:NAME_OR_FOLDER` or `decoder:NAME_OR_FOLDER`.
        profile: A folder of learned examples and gates.
        threads: How many CPU threads to use; by default, the physical cores that the process may use.
        precision: `int8` or `float32`.
        device: `cpu` or `cuda`.
        fallback: Who answers where we would abstain: the URL of a `/v1/systemone` server, or `openai:MODEL`.
        target_accuracy: Learn from the fallback, and answer in its place what agrees with it this often. The profile
            then stores states, and is saved by itself.
    """
    models = Models(model, as_content(threads), precision, device)
    return Engine(models, None if profile is None else from_home(profile), fallback, as_content(target_accuracy))


class Engine(Pipeline):
    """Answers questions. Any number of threads may share one."""

    if not TYPE_CHECKING:  # or a type checker would pass any misspelt method

        def __getattr__(self, name: str) -> Any:
            raise missing_method(name)

    # Asking

    @explaining_laya_calls
    def predict(
        self, state: Any, questions: Questions, min_confidence: MinConfidence = None, specialist: Folder | None = None
    ) -> Reply:
        """Answer questions about one state.

        Args:
            state: Text, or any JSON.
            questions: An object of name → question.
            min_confidence: Abstain below this probability; or an object that gives one for each type of question.
            specialist: A specialist's folder, or the name given to `add_specialist`.
        """
        job = Job(as_content(state), parse_questions(questions))
        return self._finish([self.prepare(job, min_confidence, specialist)])[0]

    @explaining_laya_calls
    def predict_batch(
        self,
        states: Iterable[Any],
        questions: Questions,
        *,
        min_confidence: MinConfidence = None,
        specialist: Folder | None = None,
    ) -> list[Reply]:
        """Answer the same questions about each state, in order. Each reply is the one that `predict` gives.

        Args:
            states: Texts, or any JSON values.
            questions: As for `predict`.
            min_confidence: As for `predict`.
            specialist: As for `predict`.
        """
        check_list(states, "states", "states")
        parsed = parse_questions(questions)
        rules.check(parsed)  # a bad rule is not the first state's fault
        return self.answer([Job(as_content(state), parsed) for state in states], min_confidence, specialist)

    @explaining_laya_calls
    def decide(
        self,
        context: Any,
        predicate: Any,
        options: Sequence[Any] | None = None,
        task_type: str = "CHOICE",
        *,
        min_confidence: float | None = None,
    ) -> Decision:
        """Answer one question in AES's shape: `decision`, `confidence`, `distribution` and, under a gate, `abstained`.

        Args:
            context: The state. It may list the options' meanings, one a line.
            predicate: The question's text.
            options: The labels or levels.
            task_type: `CHOICE`, `SCORE` or `NOUL`.
            min_confidence: Abstain below this probability.
        """
        state, question, labels = decision_question(context, predicate, as_content(options), task_type)
        reply = self.predict(state, {"decision": question}, min_confidence)
        return as_decision(reply["answers"]["decision"], labels)

    @overload
    def extract(self, state: Any, schema: type[Filled], *, min_confidence: MinConfidence = None) -> Filled: ...
    @overload
    def extract(
        self, state: Any, schema: Mapping[str, Any], *, min_confidence: MinConfidence = None
    ) -> dict[str, Any]: ...
    def extract(self, state: Any, schema: Any, *, min_confidence: MinConfidence = None) -> Any:
        """Fill in a schema. If the answer for any field abstains, this raises `AbstainedError`.

        Args:
            state: Text, or any JSON.
            schema: A pydantic model or a JSON Schema of enums, lists of enums, booleans and bounded integers.
            min_confidence: As for `predict`.
        """
        form = Form(schema)
        return form.fill(self.predict(state, form.questions, min_confidence)["answers"])

    # Teaching

    def learn(
        self,
        name: str,
        question: Mapping[str, Any],
        examples: Iterable[tuple[Any, Any]],
        target_accuracy: float | None = None,
        *,
        sampled: bool = False,
    ) -> Learned:
        """Learn from examples at once. They add to earlier ones, and a new label for a state replaces the old.

        Args:
            name: The name under which the question will be asked.
            question: The question.
            examples: (state, label) pairs. A label may also be an object of option → probability.
            target_accuracy: Abstain as needed to reach it. The examples must then be a random sample of the traffic.
            sampled: Whether the examples are such a sample, where there is no target.
        """
        parsed = _own_copy(name, question)
        rows = parse_examples(parsed, examples, sampled=bool(sampled) or target_accuracy is not None)
        return self.profile.learn({parsed: rows}, as_content(target_accuracy))[0]

    def calibrate(
        self,
        name: str,
        question: Mapping[str, Any],
        examples: Iterable[tuple[Any, Any]],
        target_accuracy: float | None = None,
    ) -> Calibration:
        """Fit the question's temperature, and its gate, on examples that teach nothing.

        Args:
            name: The name under which the question will be asked.
            question: The question.
            examples: (state, label) pairs: a random sample of the traffic, none of which was learned.
            target_accuracy: Abstain as needed to reach it. Without one, the question keeps the target that it has.
        """
        parsed = _own_copy(name, question)
        rows = parse_examples(parsed, examples, sampled=True)
        return self.profile.calibrate({parsed: rows}, as_content(target_accuracy))[0]

    def carry_over(
        self,
        name: str,
        question: Mapping[str, Any],
        *,
        rename: Mapping[Any, Any] | None = None,
        drop: Collection[Any] = (),
    ) -> None:
        """Move what was taught under a name to the question's new wording.

        Args:
            name: The question's name.
            question: The question as it is now.
            rename: For each option that was renamed, its new label.
            drop: Options that are gone, whose examples are discarded.
        """
        self.profile.carry_over(_own_copy(name, question), rename or {}, drop)

    def forget(self, name: str) -> bool:
        """Drop all that was taught under a question's `name`, and say whether there was anything."""
        if self.fallback:
            self.fallback.forget(name)
        return self.profile.forget(name)

    def save(self, folder: Folder) -> None:
        """Write the profile to a `folder`, atomically. What other processes have saved there is kept, and taken on."""
        if self.fallback:
            self.fallback.flush()
        self.profile.save(from_home(folder))

    def add_specialist(self, name: str, folder: Folder) -> None:
        """Give the specialist in a `folder` a `name`. Calls under way finish with the version that they began with."""
        self.specialists[name] = self._read_specialist(folder)


def _own_copy(name: str, question: Mapping[str, Any]) -> Question:
    """The question as a profile will read it back, out of reach of the caller's later changes."""
    return parse_question(name, json.loads(json.dumps(parse_question(name, question).to_dict())))
