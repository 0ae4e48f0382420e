"""Put a search's hits in the order of how likely each is to answer the query."""

import yeanay


def relevance(model: yeanay.Engine, query: str, passages: list[str]) -> list[float]:
    """For each passage, the probability that it holds the answer."""
    states = [{"query": query, "passage": passage} for passage in passages]
    replies = model.predict_batch(states, yeanay.preset("relevance"))
    return [reply["answers"]["answers_query"]["noul"] for reply in replies]


if __name__ == "__main__":
    hits = [
        "Our shop has sold bicycles since 1987.",
        "Refunds are handled by the billing team.",
        "A refund reaches your card within five working days.",
    ]
    for chance, hit in sorted(zip(relevance(yeanay.load(), "How long does a refund take?", hits), hits, strict=True))[
        ::-1
    ]:
        print(f"{chance:.2f} {hit}")
