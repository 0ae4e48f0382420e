"""The pipeline's `escalate` stage: what a gate holds back goes to the fallback."""

import copy
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from yeanay.answers import Draft, Verdict, threshold_for
from yeanay.fallback.calls import Calls, connect_fallback
from yeanay.fallback.handover import Handover
from yeanay.fallback.record import Record
from yeanay.fallback.remote import Opinion, Remote
from yeanay.fallback.tally import Statistics
from yeanay.profile.lesson import lesson_key
from yeanay.profile.profile import Profile


class Triaged(NamedTuple):
    """One of our verdicts, and what is to be done with it."""

    verdict: Verdict  # if it abstains, the caller waits for the fallback's answer
    checked: bool = False  # it is sent on even if it does not abstain
    sampled: bool = False


class Fallback:
    """Stands between an engine and a larger model. Threads may share one.

    Args:
        address: The URL of a `/v1/systemone` server, `openai:MODEL`, or a client of your own.
        profile: The engine's profile.
        target_accuracy: With one, the profile learns from the fallback and takes its work over.
    """

    def __init__(self, address: str | Remote, profile: Profile, target_accuracy: float | None = None) -> None:
        self._address, self._profile, self.target_accuracy = address, profile, target_accuracy
        remote = address if isinstance(address, Remote) else connect_fallback(address)
        self.name, self._calls = remote.name, Calls(remote)
        self._record = Record(profile.folder if target_accuracy else None, profile.lessons)
        self._handover = Handover(profile, target_accuracy, self._record) if target_accuracy else None

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has its own connections and threads, and reads the key from its own environment."""
        return Fallback, (self._address, self._profile, self.target_accuracy)

    def escalate(self, drafts: Iterable[Draft]) -> list[Draft]:
        """Give each draft the fallback's answers where ours abstain. The calls run side by side."""
        futures = []
        for draft in drafts:
            futures.append(self._submit(draft, may_refuse=False))
            if not futures[-1].done():  # reading far ahead would leave nothing to gain from what is being learned
                self._calls.wait_for_room()
        return [future.result() for future in futures]

    def submit(self, draft: Draft) -> Future[Draft]:
        """Like `escalate`, without waiting. The future is already done unless an answer abstains."""
        return self._submit(draft, may_refuse=True)

    def statistics(self) -> dict[str, Statistics]:
        """By question: the share answered locally, the agreement, and the calls made and saved."""
        in_order = sorted(self._record.totals().items(), key=lambda item: item[1].last_asked)
        return {name: tally.statistics() for (name, _), tally in in_order}  # a name's latest wording wins

    def flush(self) -> None:
        """Wait for the calls under way, and learn and save what they brought."""
        self._calls.wait()
        if self._handover:
            self._handover.learner.flush()

    def forget(self, name: str) -> None:
        """Drop the counts of a question's name, and its answers that were not learned yet."""
        self._calls.wait()
        self._record.forget(name)
        if self._handover:
            self._handover.learner.forget(name)

    def close(self) -> None:
        """Flush, and end the threads and connections."""
        self.flush()
        self._calls.close()
        if self._handover:
            self._handover.learner.stop()

    def _submit(self, draft: Draft, may_refuse: bool) -> Future[Draft]:
        triaged = [self._triage(draft, verdict) for verdict in draft.verdicts.values()]
        draft = replace(draft, verdicts={each.verdict.question.name: each.verdict for each in triaged})
        waits = any(each.verdict.abstained for each in triaged)
        sent = [each for each in triaged if each.verdict.abstained or each.checked]
        if not waits and sent and self._calls.is_crowded:  # a check can be done without
            sent = []
        sent_names = {each.verdict.question.name for each in sent}
        for name, verdict in draft.verdicts.items():
            with self._record.editing(lesson_key(verdict.question)) as tally:
                tally.count_answer(local=not verdict.abstained, sent=name in sent_names)
        if sent:
            state = copy.deepcopy(draft.state)  # the caller may change it while a check is under way
            questions = [each.verdict.question for each in sent]
            future = self._calls.start(state, questions, partial(self._merged, draft, state, sent), may_refuse)
            if waits:
                return future
        done: Future[Draft] = Future()
        done.set_result(draft)
        return done

    def _triage(self, draft: Draft, verdict: Verdict) -> Triaged:
        verdict = replace(verdict, source="model")
        if verdict.labelled_by and verdict.threshold is not None:  # no label is overruled, or paid for twice
            verdict = replace(verdict, threshold=threshold_for(verdict.question, draft.min_confidence) or 0.0)
        if not self._handover or verdict.labelled_by == "person":
            return Triaged(verdict)
        verdict = self._handover.gated(verdict)
        if verdict.labelled_by:
            return Triaged(verdict, checked=self._handover.draw_repeat())
        drawn = self._handover.draw(verdict)
        return Triaged(verdict, checked=drawn, sampled=drawn)

    def _merged(self, draft: Draft, state: Any, sent: Sequence[Triaged], opinions: Sequence[Opinion]) -> Draft:
        """The draft with the fallback's answers, which are also handed on to be learned."""
        verdicts = dict(draft.verdicts)
        for (verdict, _, sampled), opinion in zip(sent, opinions, strict=True):
            name = verdict.question.name
            if opinion.probabilities is None or opinion.abstained:
                failure = opinion.failure or "the fallback abstained too"
                with self._record.editing(lesson_key(verdict.question)) as tally:
                    tally.failures += 1
                if verdict.abstained:
                    verdicts[name] = replace(verdict, failure=failure)
                continue
            if self._handover:
                self._handover.take(state, verdict, opinion.probabilities, sampled)
            if verdict.abstained:
                verdicts[name] = Verdict(verdict.question, opinion.probabilities, threshold=0.0, source="fallback")
        return replace(draft, verdicts=verdicts)
