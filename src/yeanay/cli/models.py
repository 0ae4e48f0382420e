"""`yeanay models`."""

import typer

from yeanay.cli import display, options


def command(as_json: options.Json = False) -> None:
    """List the built-in models, and which are ready to use without a network."""
    from yeanay.backends.encoder import store
    from yeanay.backends.encoder.checkpoint import BUILT_IN, Checkpoint
    from yeanay.models import DESCRIPTIONS, PRECISIONS

    rows = []
    for name, description in DESCRIPTIONS.items():
        checkpoint = Checkpoint(BUILT_IN / name)
        ready = [precision for precision in PRECISIONS if store.compiled_folder(checkpoint, precision).is_dir()]
        backbone = checkpoint.config.backbone["repo"]
        rows.append({"name": name, "description": description, "backbone": backbone, "compiled": ready})
    if as_json:
        display.print_json({"models": rows, "cache": str(store.cache_folder())})
    else:
        cells = [(r["name"], ", ".join(r["compiled"]) or "on first use", r["description"], r["backbone"]) for r in rows]
        display.print_table(("model", "compiled", "for", "backbone"), cells)
        typer.echo(f"\nCache: {store.cache_folder()}")
