"""Joining the changes of two writers of one profile, so that neither loses work."""

from dataclasses import replace

from yeanay.profile.lesson import Lesson, LessonKey, Lessons


def merge(before: Lessons, mine: Lessons, theirs: Lessons) -> dict[LessonKey, Lesson]:
    """Apply what changed from `before` to `mine` on top of `theirs`."""
    merged = {key: lesson for key, lesson in theirs.items() if key in mine or key not in before}
    for key, lesson in mine.items():
        empty = Lesson(lesson.question)
        if key in theirs or lesson is not before.get(key):  # else they have removed it, and I have left it alone
            merged[key] = _merge_lesson(before.get(key, empty), lesson, theirs.get(key, empty))
    return merged


def _merge_lesson(before: Lesson, mine: Lesson, theirs: Lesson) -> Lesson:
    """Changes are told by identity: a label taught again must overrule one that another writer has saved meanwhile."""
    removed = {*before.examples, *before.skipped} - {*mine.examples, *mine.skipped}
    taught = [row for key, row in mine.examples.items() if row is not before.examples.get(key)]
    only_mine = {row.key for row in taught if theirs.examples.get(row.key) == before.examples.get(row.key)}
    joined = theirs.without(removed | only_mine).with_examples(taught)
    newly_skipped = {key: row for key, row in mine.skipped.items() if key not in before.skipped}
    skipped = {key: row for key, row in {**joined.skipped, **newly_skipped}.items() if key not in joined.examples}
    examples = dict(joined.examples)
    for row in taught:  # after drift, what was a sample no longer is one
        if not row.sampled and before.examples.get(row.key, row).sampled:
            examples[row.key] = replace(examples[row.key], sampled=False)
    recalibrated = bool(mine.calibration) and mine.calibration is not before.calibration
    gated = mine if recalibrated or _gate(mine) != _gate(before) else theirs
    result = replace(gated, examples=examples, skipped=skipped)
    if (result.examples, result.skipped) == (mine.examples, mine.skipped) and _gate(result) == _gate(mine):
        return mine  # the same object keeps its fits
    return result


def _gate(lesson: Lesson) -> tuple[object, ...]:
    return lesson.calibration, lesson.target_accuracy, lesson.gated_by_examples
