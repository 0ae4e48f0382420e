"""One self-contained HTML page, with no scripts. The templates escape every value, so users' text stays text."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from string import ascii_uppercase

import jinja2

from yeanay import pages
from yeanay.evaluate import figures
from yeanay.evaluate.outcomes import Outcome
from yeanay.evaluate.report import text
from yeanay.evaluate.report.sections import sections
from yeanay.evaluate.verdict import findings
from yeanay.files import replacing


def write_report(path: Path, result: figures.Entry, outcomes: Mapping[str, Sequence[Sequence[Outcome]]]) -> None:
    """Write the page, whole or not at all.

    Args:
        path: The HTML file.
        result: What `yeanay eval --json` prints.
        outcomes: For each suite, our outcomes and then any rival's.
    """
    page = _templates().get_template("page.html")
    parts = page.generate(
        result=result,
        models=[result[side] for side in ("model", "against") if side in result],
        suites={name: list(sections(result["suites"][name], *sides)) for name, sides in outcomes.items()},
        stylesheet=pages.stylesheet(),
        icon=(pages.STATIC / "icon.svg").read_text("utf-8"),
    )
    # A file's name need not be valid Unicode.
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(parts)


def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader(__name__)
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.globals |= {
        "FIGURES": figures.FIGURES,
        "findings": findings,
        "like_for_like": figures.like_for_like,
        "shown_figures": figures.shown_figures,
    }
    templates.filters |= {
        "counted": figures.counted,
        "direction": text.direction,
        "fields": text.fields,
        "figure": figures.figure_text,
        "interval": figures.interval_text,
        "letter": lambda number: ascii_uppercase[number - 1],
        "percent": lambda share: "–" if share is None else f"{share:.1%}",
    }
    return templates
