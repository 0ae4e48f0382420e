"""Dividing a call into passes of the network, and sharing them among the cores. No division changes a result."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import TypeVar

from yeanay.backends.base import Pause, Specialist
from yeanay.backends.encoder.runtime.kv_cache import LONG_STATE, KVCache
from yeanay.backends.encoder.runtime.network import Runtime, Segment
from yeanay.backends.encoder.runtime.passages import KeptPassage, NearPassages, PassageCache

_PASS_ROWS = 512  # enough to pay for reading the weights; few enough to stay in the processor's cache
_LONGEST_SINGLE_PASS = 1_536
_LONGEST_TASK = 2_048  # a segment with more rows is itself shared among the cores
_FEWEST_SHARED_TASKS = 4
Task = Callable[[Runtime], object]
T = TypeVar("T")


class Passes:
    """A lone pass has every core work on each of its steps. Given many, each core takes whole passes, which is quicker.

    That needs a second, one-thread copy of the graph, which `open_narrow` loads on first need.
    """

    def __init__(self, runtime: Runtime, threads: int, open_narrow: Callable[[], Runtime]) -> None:
        self._wide, self._threads, self._open_narrow = runtime, threads, open_narrow
        self._narrow: Runtime | None = None
        self._opening = threading.Lock()
        self._passages = PassageCache()

    def read(
        self,
        segments: Sequence[Segment],
        specialist: Specialist | None,
        pause: Pause,
        done: Callable[[int, Segment], None],
    ) -> None:
        """Read every segment, and give `done` its index and its results, which are then dropped."""

        def read_group(indices: list[int], run: Callable[[Sequence[Task]], None]) -> None:
            group = [Segment(segments[index].tokens, segments[index].questions) for index in indices]
            if segments[indices[0]].is_passage:
                self._read_passages(group, run)
            elif _room(group[0]) > _LONGEST_SINGLE_PASS:
                self._read_in_parts(group[0], specialist, run)
            else:
                run([lambda runtime: runtime.run(group, specialist)])
            for index, segment in zip(indices, group, strict=True):
                done(index, segment)

        def task(indices: list[int], runtime: Runtime) -> None:
            read_group(indices, partial(_in_turn, runtime=runtime, pause=lambda: None))

        # States of one length share their attention step, so sort them.
        by_length = sorted(range(len(segments)), key=lambda index: len(segments[index].tokens))
        groups = list(_fill((index, _room(segments[index])) for index in by_length if not segments[index].is_passage))
        groups += _fill((index, _room(segment)) for index, segment in enumerate(segments) if segment.is_passage)
        self._run([partial(task, group) for group in groups if segments[group[0]].rows <= _LONGEST_TASK], pause)
        for group in groups:
            if segments[group[0]].rows > _LONGEST_TASK:
                pause()
                read_group(group, partial(self._run, pause=pause))

    def _read_in_parts(
        self, whole: Segment, specialist: Specialist | None, run: Callable[[Sequence[Task]], None]
    ) -> None:
        """Read the state's windows, keep their keys and values, and then let the questions read those."""
        config, names = self._wide.config, self._wide.past_names
        past = KVCache(names, len(whole.tokens), config.heads, self._wide.width, max(1, self._wide.biases.reach))

        def read_window(start: int, runtime: Runtime) -> None:
            past.add(start, runtime.run([windows[start]], specialist, also=names))

        starts = range(0, len(whole.tokens), config.window)
        windows = {start: Segment(whole.tokens[start : start + config.window], ()) for start in starts}
        run([partial(read_window, start) for start in windows])
        # A pass needs one state row; nothing reads this one.
        parts = [Segment(whole.tokens[-1:], some) for some in _fill((q, q.size) for q in whole.questions)]
        run([partial(Runtime.run, segments=[part], specialist=specialist, past=past) for part in parts])
        whole.window_sums = [total for window in windows.values() for total in window.window_sums]
        for part in parts:
            _add_results(whole, part)

    def _read_passages(self, passages: Sequence[Segment], run: Callable[[Sequence[Task]], None]) -> None:
        """Read the passages that are not kept already, and then let each one's questions read it."""
        kept: list[KeptPassage] = []
        run([lambda runtime: kept.extend(self._passages.read([passage.tokens for passage in passages], runtime))])
        past = NearPassages(kept, self._wide.past_names)
        # Passages share a pass only if all their questions fit in it. A pass needs one state row, which nothing reads.
        first, *others = passages
        shares = [list(first.questions)] if others else _fill((q, q.size) for q in first.questions)
        parts = [
            [Segment(first.tokens[-1:], share), *(Segment(other.tokens[:0], other.questions) for other in others)]
            for share in shares
        ]
        run([partial(Runtime.run, segments=part, past=past) for part in parts])
        for index, passage in enumerate(passages):
            passage.window_sums = kept[index].window_sums
            for part in parts:
                _add_results(passage, part[index])

    def _run(self, tasks: Sequence[Task], pause: Pause) -> None:
        if self._threads == 1 or len(tasks) < max(_FEWEST_SHARED_TASKS, self._threads):
            _in_turn(tasks, self._wide, pause)
            return
        with self._opening:
            narrow = self._narrow = self._narrow or self._open_narrow()
        with ThreadPoolExecutor(self._threads) as pool:
            running: set[Future[object]] = set()
            for task in tasks:
                if len(running) == self._threads:
                    finished, running = wait(running, return_when=FIRST_COMPLETED)
                    for future in finished:
                        future.result()
                    pause()
                running.add(pool.submit(task, narrow))
            for future in running:
                future.result()


def _in_turn(tasks: Sequence[Task], runtime: Runtime, pause: Pause) -> None:
    for number, task in enumerate(tasks):
        if number:
            pause()
        task(runtime)


def _add_results(whole: Segment, part: Segment) -> None:
    whole.scores += part.scores
    whole.option_sums += part.option_sums
    whole.readouts += part.readouts


def _room(segment: Segment) -> int:
    """Its room in a pass. A long state is always read in parts, so that its sums never depend on its questions."""
    if segment.is_passage:  # its own rows have a pass of their own, and only once
        return segment.rows - len(segment.tokens) * 2 // 3
    return _LONGEST_SINGLE_PASS + 1 if len(segment.tokens) > LONG_STATE else segment.rows


def _fill(sized: Iterable[tuple[T, int]]) -> Iterator[list[T]]:
    """Group items, in order, into passes of about `_PASS_ROWS` rows."""
    group: list[T] = []
    rows = 0
    for item, size in sized:
        if group and (rows >= _PASS_ROWS or rows + size > _LONGEST_SINGLE_PASS):
            yield group
            group, rows = [], 0
        group.append(item)
        rows += size
    if group:
        yield group
