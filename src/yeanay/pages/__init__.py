"""The stylesheet and scripts that the playground, the labelling page and the evaluation report share."""

from pathlib import Path

STATIC = Path(__file__).with_name("static")  # servers publish this folder at /pages/


def stylesheet() -> str:
    """The shared CSS, for a page that must be one self-contained file."""
    return (STATIC / "style.css").read_text(encoding="utf-8")
