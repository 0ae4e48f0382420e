"""`yeanay serve`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

import yeanay
from yeanay.cli import listening, options
from yeanay.errors import InputError, quote
from yeanay.files import from_home


def command(
    port: listening.Port = 8000,
    host: listening.Host = "127.0.0.1",
    allow_no_key: listening.AllowNoKey = False,
    allow_host: listening.AllowHost = None,
    model: options.Model = "auto",
    profile: options.Profile = None,
    specialist: Annotated[
        list[str] | None, typer.Option(metavar="NAME=DIR", help="Serve a specialist as the model NAME; repeatable.")
    ] = None,
    specialists: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Serve every specialist inside DIR, now or later, by its name.")
    ] = None,
    queue: Annotated[int, typer.Option(min=1, help="Requests held at once; more are refused.")] = 128,
    fallback: options.Fallback = None,
    target_accuracy: options.TargetAccuracy = None,
    precision: options.Precision = "int8",
    threads: options.Threads = None,
) -> None:
    """Serve Jev's and Laya's HTTP protocol, and the playground. The key comes from YEANAY_API_KEY."""
    from yeanay.serve import server
    from yeanay.serve.app import create_app
    from yeanay.serve.specialists import Watcher

    address, access = server.guarded(host, port, allow_no_key, allow_host)
    named = _named_folders(specialist or [])
    options.check_handover(profile, target_accuracy)
    server.start_logging()

    if profile:
        profile.mkdir(parents=True, exist_ok=True)
    engine = yeanay.load(
        model, profile=profile, threads=threads, precision=precision, fallback=fallback, target_accuracy=target_accuracy
    )
    engine.models.load_all()
    has_specialists = bool(named or specialists)
    if has_specialists:
        Watcher(engine, named, specialists)
    with closing(engine):
        server.run(create_app(engine, access, queue, profile, has_specialists), address)


def _named_folders(pairs: list[str]) -> dict[str, Path]:
    named = {}
    for pair in pairs:
        name, _, folder = pair.partition("=")
        if not name or not folder or name in named:
            raise InputError(f"--specialist takes NAME=DIR, each name once, not {quote(pair)}")
        named[name] = from_home(folder)
    return named
