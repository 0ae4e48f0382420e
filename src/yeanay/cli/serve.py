"""`yeanay serve`."""

import logging
import os
from pathlib import Path
from typing import Annotated

import typer

import yeanay
from yeanay.cli import options
from yeanay.errors import InputError, quote
from yeanay.files import from_home


def command(
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(help="Any address but loopback needs YEANAY_API_KEY.")] = "127.0.0.1",
    allow_no_key: Annotated[
        bool, typer.Option("--allow-no-key", help="Let anyone who can reach a non-loopback address call it.")
    ] = False,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name that callers reach this server by; repeatable.")
    ] = None,
    model: options.Model = "auto",
    profile: options.Profile = None,
    specialist: Annotated[
        list[str] | None, typer.Option(metavar="NAME=DIR", help="Serve a specialist as the model NAME; repeatable.")
    ] = None,
    specialists: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Serve every specialist inside DIR, now or later, by its name.")
    ] = None,
    queue: Annotated[int, typer.Option(min=1, help="Requests held at once; more are refused.")] = 128,
    precision: options.Precision = "int8",
    threads: options.Threads = None,
) -> None:
    """Serve Jev's and Laya's HTTP protocol, and the playground. The key comes from YEANAY_API_KEY."""
    from yeanay.serve.access import Access, name_in
    from yeanay.serve.app import create_app
    from yeanay.serve.run import Address, run
    from yeanay.serve.specialists import Watcher

    address, key = Address.resolve(host, port), os.environ.get("YEANAY_API_KEY", "").strip()
    if not (address.loopback or key or allow_no_key):
        raise InputError(f"other machines can reach {host}: set YEANAY_API_KEY, or pass --allow-no-key")
    named = _named_folders(specialist or [])
    logging.basicConfig(format="yeanay: %(message)s")
    logging.getLogger("yeanay").setLevel(logging.INFO)

    if profile:
        profile.mkdir(parents=True, exist_ok=True)
    engine = yeanay.load(model, profile=profile, threads=threads, precision=precision)
    engine.models.get(engine.models.names[0])
    if has_specialists := bool(named or specialists):
        Watcher(engine, named, specialists)
    access = Access(key, address.loopback, set(map(name_in, allow_host or [])) - {""})
    run(create_app(engine, access, queue, profile, has_specialists), address)


def _named_folders(pairs: list[str]) -> dict[str, Path]:
    named = {}
    for pair in pairs:
        name, _, folder = pair.partition("=")
        if not name or not folder or name in named:
            raise InputError(f"--specialist takes NAME=DIR, each name once, not {quote(pair)}")
        named[name] = from_home(folder)
    return named
