"""The same job on Ray Data. Only states and answers travel, so the cluster needs no shared storage."""

import json
import logging
import os
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from yeanay.batch.answering import Answerer, JobSettings, Result, RowInput
from yeanay.errors import InputError, YeanayError, needs_extra

# The file is fed in rounds, to keep memory flat. Workers idle only at a round's end, so rounds are long.
_ROUND_BATCHES_PER_WORKER = 32


def answer_on_ray(address: str, answerer: Answerer, batches: Iterator[list[RowInput]]) -> Iterator[list[Result]]:
    """Each batch's results, in order. Ray runs a batch again if its worker dies."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    with needs_extra("ray"):
        import ray
        import ray.data
    # Ray Data does not work through ray://, and on one machine threads do the same job.
    if address == "local" or "://" in address:
        raise InputError("--ray joins a running cluster from one of its nodes: give auto or HOST:PORT")
    threads = answerer.settings.threads or 1
    job = json.dumps([asdict(replace(answerer.settings, threads=threads)), answerer.identity()])
    try:
        ray.init(address, include_dashboard=False, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise YeanayError(f"cannot reach a Ray cluster at {address}: {error}") from error
    try:
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        while True:
            workers = max(1, int(ray.cluster_resources().get("CPU", 0)) // threads)
            items = [{"json": json.dumps(batch)} for batch in islice(batches, workers * _ROUND_BATCHES_PER_WORKER)]
            if not items:
                return
            dataset = ray.data.from_items(items, override_num_blocks=len(items))
            answered = dataset.map(partial(_answer, job=job), num_cpus=threads)
            for block in answered.iter_batches(batch_size=None, prefetch_batches=0):
                for results in block["json"]:
                    yield [Result(*result) for result in json.loads(results)]
    except ray.exceptions.RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise YeanayError(f"the Ray job stopped; run it again to resume. {cause}") from error
    finally:
        ray.shutdown()


def _answer(item: dict[str, Any], job: str) -> dict[str, str]:
    return {"json": json.dumps(_answerer(job).answer(json.loads(item["json"])))}


@lru_cache(1)
def _answerer(job: str) -> Answerer:
    """Ray keeps a worker's process between tasks, so each loads the model once."""
    settings, expected = json.loads(job)
    answerer = Answerer(JobSettings(**settings))
    if differing := [key for key, value in answerer.identity().items() if value != expected[key]]:
        raise YeanayError(f"a worker has another {' and '.join(differing)} than the machine that began the run")
    return answerer
