"""`yeanay label`."""

import os
import sys
import threading
import webbrowser
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from yeanay.cli import listening, options


def command(
    source: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV, TSV, JSON Lines, Parquet or xlsx file.")],
    questions: Annotated[Path, typer.Option(help="A JSON or YAML file of questions.")],
    profile: Annotated[Path, typer.Option(help="The folder that keeps the labels. It is made if need be.")],
    text: options.Text = None,
    sheet: options.Sheet = None,
    target_accuracy: Annotated[
        float | None,
        typer.Option(help="How right the automated answers must be.", show_default="the profile's, or 0.9"),
    ] = None,
    fallback: Annotated[
        str | None, typer.Option(help="Let this model do the labelling: a /v1/systemone server's URL, or openai:MODEL.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Where the answers go. No file is replaced.", show_default="FILE.answered")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    port: listening.Port = 8001,
    host: listening.Host = "127.0.0.1",
    allow_no_key: listening.AllowNoKey = False,
    allow_host: listening.AllowHost = None,
    model: options.Model = "auto",
    precision: options.Precision = "int8",
    threads: options.Threads = None,
) -> None:
    """Label rows of a file in the browser until a gate can be trusted, and then answer all of them."""
    from yeanay.batch.answering import JobSettings
    from yeanay.documents import read_questions
    from yeanay.fallback.calls import connect_fallback
    from yeanay.label.app import Calls, create_app
    from yeanay.label.delegate import Delegate
    from yeanay.label.finishing import Finisher
    from yeanay.label.opening import open_session
    from yeanay.serve import server

    address, access = server.guarded(host, port, allow_no_key, allow_host)
    server.start_logging()
    settings = JobSettings(read_questions(questions), model, str(profile), precision=precision, threads=threads)
    finisher = Finisher(source, out, settings, text or (), sheet)
    remote = connect_fallback(fallback) if fallback else None
    table, session = open_session(source, settings, text or (), sheet, target_accuracy)
    delegate = Delegate(session, remote) if remote else None

    with ExitStack() as running:

        def begin(url: str) -> None:
            """Only now that the port is ours, so that a command that cannot listen pays no fallback."""
            running.callback(session.close)
            running.callback(finisher.stop)
            session.learner.start()
            if delegate:
                running.callback(delegate.stop)
                delegate.start()
            if browser:
                _show(url)

        server.run(create_app(Calls(table, session, finisher, delegate), access), address, begin)


def _show(url: str) -> None:
    """Open a browser, unless only one that would take over the terminal is to be had."""
    if sys.platform != "linux" or any(map(os.environ.get, ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER"])):
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
