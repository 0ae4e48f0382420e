"""Find the sentences of an answer that its source does not support."""

import re

import yeanay


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+", text.strip())


def words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}|\d+", text.lower()))


def passage_for(claim: str, source: str) -> str:
    """The two sentences that cover most of a claim's words. Given a whole article, the model only guesses."""
    candidates, uncovered, chosen = sentences(source), words(claim), set()
    for _ in range(2):
        shared = [len(words(sentence) & uncovered) for sentence in candidates]
        best = shared.index(max(shared))
        chosen.add(best)
        uncovered -= words(candidates[best])
    return " ".join(candidates[index] for index in sorted(chosen))


def support(model: yeanay.Engine, claim: str, source: str) -> float:
    """The probability that one sentence follows from the source."""
    state = {"source": passage_for(claim, source), "answer": claim}
    return model.predict(state, yeanay.preset("grounding"))["answers"]["is_supported"]["noul"]


if __name__ == "__main__":
    model = yeanay.load()
    source = "The museum opened in 1998. It is closed on Mondays. Entry is free for children. Adults pay 12 euros."
    for claim in sentences("Children get in for free. The museum is open every day of the week."):
        print("supported" if support(model, claim, source) > 0.5 else "unsupported", claim)
