"""The hand-over: the fallback's answers become examples, and we take over what the gate can show."""

import json
import logging
import math
import random
import weakref
from dataclasses import replace
from typing import Any

from yeanay.answers import Verdict
from yeanay.fallback import watch
from yeanay.fallback.learner import Learner
from yeanay.fallback.record import Record
from yeanay.probability import Floats
from yeanay.profile.lesson import Example, Lesson, lesson_key
from yeanay.profile.profile import Profile
from yeanay.states import state_key


class Handover:
    """Says which answers are held back or checked, and takes in what the fallback made of them."""

    def __init__(self, profile: Profile, target: float, record: Record) -> None:
        self._profile, self._target, self._record = profile, target, record
        self.learner = Learner(profile, target, record)
        weakref.finalize(self, self.learner.stop)
        self._random = random.Random()
        self._sample_sizes: weakref.WeakKeyDictionary[Lesson, int] = weakref.WeakKeyDictionary()

    def gated(self, verdict: Verdict) -> Verdict:
        """Hold the answer back, unless its gate stands for our target and for today's traffic."""
        if verdict.target == self._target and lesson_key(verdict.question) not in self.learner.restarting:
            return verdict
        return replace(verdict, threshold=math.inf)

    def draw(self, verdict: Verdict) -> bool:
        """Whether this state joins the question's random sample, by a lot that owes nothing to our confidence."""
        key = lesson_key(verdict.question)
        lesson = self._profile.lessons.get(key)
        if lesson is None or verdict.threshold == math.inf:
            return True
        if lesson not in self._sample_sizes:
            self._sample_sizes[lesson] = sum(row.sampled for row in lesson.examples.values())
        with self._record.editing(key) as tally:
            share = watch.share_to_check(self._sample_sizes[lesson], self._target, tally.suspicion)
        return self._random.random() < share

    def draw_repeat(self) -> bool:
        """Whether to ask again about a state that the fallback has answered before, in case it has changed its mind."""
        return self._random.random() < watch.LATER_SHARE

    def take(self, state: Any, verdict: Verdict, probabilities: Floats, sampled: bool) -> None:
        """Compare our verdict with the fallback's probabilities, and learn them."""
        self._compare(verdict, bool((verdict.probabilities.argmax(1) == probabilities.argmax(1)).all()))
        state = json.loads(json.dumps(state))  # as it will be read back
        shares = tuple(map(tuple, probabilities.tolist()))
        self.learner.add(verdict.question, Example(state_key(state), state, shares, sampled, "fallback"))

    def _compare(self, verdict: Verdict, agreed: bool) -> None:
        key = lesson_key(verdict.question)
        with self._record.editing(key) as tally:
            if not verdict.abstained:
                tally.checks += 1
                tally.agreed += agreed
            # A doubt that arose while the gate was open is followed up, even if a refit has closed it since.
            if key in self.learner.restarting or (verdict.threshold == math.inf and not tally.suspicion):
                return
            tally.suspicion = watch.suspicion_after(tally.suspicion, verdict.confidence, agreed, self._target)
            if tally.suspicion > watch.DRIFT:
                tally.suspicion = 0.0
                tally.drifts += 1
                self.learner.restart(key)
                message = "the fallback agrees with our answers to %r less than it did, so its hand-over begins anew"
                logging.getLogger("yeanay").warning(message, verdict.question.name)
