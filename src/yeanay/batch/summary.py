"""What a run did, for its report."""

from dataclasses import dataclass, field

from yeanay.batch.answering import Result
from yeanay.tables.rows import Row


@dataclass
class Summary:
    """What a run did."""

    rows: int
    read: list[str]  # the columns that made the state
    added: list[str]
    left_out: list[str]  # titles and other sheets
    resumed: int = 0  # rows that an earlier run had answered
    failed: int = 0
    first_failure: str = ""
    abstained: dict[str, int] = field(default_factory=dict)  # rows by question, where there are any
    from_fallback: int = 0  # rows with an answer of the fallback's
    fallback_failed: int = 0  # rows that kept our own answer, as the fallback gave none
    first_fallback_failure: str = ""

    def count(self, row: Row, result: Result) -> None:
        """Take in what became of one row."""
        self.from_fallback += result.from_fallback
        for name in result.abstained:
            self.abstained[name] = self.abstained.get(name, 0) + 1
        if result.may_be_retried:
            self.fallback_failed += 1
            self.first_fallback_failure = self.first_fallback_failure or f"row {row.number}: {result.error}"
        elif result.error:
            self.failed += 1
            self.first_failure = self.first_failure or f"row {row.number}: {result.error}"
