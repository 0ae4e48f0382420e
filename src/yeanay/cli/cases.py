"""`yeanay cases`: labelled tables to cases."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    recipe: Annotated[Path, typer.Argument(help="A YAML recipe.")],
    out: Annotated[Path, typer.Option(help="The case file to write: .jsonl, .jsonl.gz or .jsonl.xz.")],
    data: Annotated[Path | None, typer.Option(help="The tables' folder.", show_default="the recipe's folder")] = None,
) -> None:
    """Turn labelled tables into varied cases, as a recipe describes."""
    from yeanay.cases import read_cases, write_cases
    from yeanay.configs import place
    from yeanay.errors import InputError
    from yeanay.recipes.case_maker import make_cases
    from yeanay.recipes.recipe import read_recipe

    plan, folder = read_recipe(recipe), data or recipe.parent
    if out.resolve() in {recipe.resolve(), *(place(folder, task.table).resolve() for task in plan.tasks.values())}:
        raise InputError(f"--out {out} would overwrite an input")
    if not out.name.lower().endswith((".jsonl", ".jsonl.gz", ".jsonl.xz")):
        raise InputError(f"--out must end in .jsonl, .jsonl.gz or .jsonl.xz, not {out.name}")
    if out.exists() and not all(case.task.startswith(f"{plan.name}/") for case in read_cases(out)):
        raise InputError(
            f"{out} holds cases that are not from the recipe {plan.name}: choose another --out, or delete it"
        )
    records = []
    for name, cases, fates in make_cases(plan, folder):
        records += cases
        rows = ", ".join(f"{count} {fate}" for fate, count in fates.most_common() if count)
        typer.echo(f"{name}: {len(cases)} cases. Rows: {rows}", err=True)
    write_cases(out, records)
