"""The options of the commands that open a port."""

from typing import Annotated

import typer

Port = Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free port.")]
Host = Annotated[str, typer.Option(help="Any address but loopback needs YEANAY_API_KEY.")]
AllowNoKey = Annotated[
    bool, typer.Option("--allow-no-key", help="Let anyone who can reach a non-loopback address call it.")
]
AllowHost = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="A name that callers reach this server by; repeatable.")
]
