"""Cases answered by a remote model: a `/v1/systemone` server, or a chat model."""

import math
from collections.abc import Sequence

from yeanay import rules
from yeanay.answers import Verdict
from yeanay.cases import Case
from yeanay.errors import InputError
from yeanay.evaluate.outcomes import Outcome, failed, judged, outcomes_of
from yeanay.evaluate.scoring import Advance, job_of
from yeanay.fallback.connection import RemoteError
from yeanay.fallback.remote import Remote, ask_whole

KEY_VARIABLE = "YEANAY_AGAINST_KEY"
TIMEOUT = 120  # seconds for one case, with all its tries


def score_remotely(remote: Remote, cases: Sequence[Case], advance: Advance) -> list[Outcome]:
    """Send each case, without its labels. One that is refused counts as failed; any other fault stops the run."""
    outcomes = []
    for case in cases:
        try:
            outcomes += _score(remote, case)
        except (InputError, RemoteError) as error:
            if isinstance(error, RemoteError) and not error.is_refusal:
                raise
            outcomes += outcomes_of(case, str(error))
        advance(1)
    return outcomes


def _score(remote: Remote, case: Case) -> list[Outcome]:
    """Rules are never sent. They are computed here, from the remote model's answers."""
    job = job_of(case)
    computed = rules.prepare(job.state if job.fields is None else job.fields, job.questions)
    asked = [question for question in job.questions if question.parts]
    verdicts, failures = {}, {}
    for question, opinion in zip(asked, ask_whole(remote, job.state, asked) if asked else [], strict=True):
        if opinion.probabilities is None:
            failures[question.name] = opinion.failure
        else:
            threshold = None if opinion.abstained is None else math.inf if opinion.abstained else 0.0
            verdicts[question.name] = Verdict(question, opinion.probabilities, threshold)
    if not failures:  # a rule may read any answer
        verdicts = computed.decide(verdicts)
    outcomes = []
    for question in case.truths:
        if question.name in verdicts:
            verdict = verdicts[question.name]
            abstained = None if verdict.threshold is None else verdict.abstained
            outcomes.append(judged(case, question, verdict.probabilities, verdict.confidence, abstained))
        else:
            outcomes.append(failed(case, question, failures.get(question.name) or min(failures.values())))
    return outcomes
