"""How the fallback's answers enter a profile, and the caps that keep it from growing for ever."""

import time
from collections.abc import Mapping
from dataclasses import replace

from yeanay.fallback.watch import full_sample
from yeanay.profile.lesson import Lesson, LessonKey, Lessons
from yeanay.states import as_text

EXAMPLES = 1_000  # for one question: as many drawn at random, and as many that were unsure
CHARACTERS = 2**23  # in each of those two groups
QUESTIONS = 100
_LARGEST_SAMPLE = 5_000
_IDLE_SECONDS = 30 * 24 * 3600


def within_caps(lesson: Lesson, target: float) -> Lesson:
    """Drop the oldest of the fallback's examples. A person's are never dropped, and take no room."""
    sample = min(max(EXAMPLES, full_sample(target)), _LARGEST_SAMPLE)  # a high target takes more to show
    dropped = set()
    for sampled, most in ((True, sample), (False, EXAMPLES)):
        rows = [row for row in lesson.examples.values() if row.source == "fallback" and row.sampled == sampled]
        characters = 0
        for count, row in enumerate(reversed(rows), 1):
            characters += len(as_text(row.state))
            if count > most or characters > CHARACTERS:
                dropped.add(row.key)
    return lesson.without(dropped) if dropped else lesson


def after_drift(lesson: Lesson) -> Lesson:
    """The fallback's old answers would teach what no longer holds. A person's still teach, but are no sample now."""
    own = {key: replace(row, sampled=False) for key, row in lesson.examples.items() if row.source == "person"}
    return replace(lesson, examples=own)


def surplus(lessons: Lessons, last_asked: Mapping[LessonKey, float]) -> list[LessonKey]:
    """The questions that must go: idle ones first, and then those with the fewest examples, as one-off ones have."""

    def worth(key: LessonKey) -> tuple[bool, int, float]:
        asked = last_asked.get(key, 0.0)
        return asked > time.time() - _IDLE_SECONDS, len(lessons[key].examples), asked

    automatic = [key for key, lesson in lessons.items() if lesson.examples and not lesson.has_own_labels]
    return sorted(automatic, key=worth, reverse=True)[QUESTIONS:]
