"""`yeanay mcp`."""

import yeanay
from yeanay.cli import options
from yeanay.errors import needs_extra


def command(
    model: options.Model = "auto",
    profile: options.Profile = None,
    precision: options.Precision = "int8",
    threads: options.Threads = None,
) -> None:
    """Serve MCP on standard input and output. With --profile, there are tools to learn and forget too."""
    with needs_extra("mcp"):
        from yeanay.serve.mcp import serve
    from yeanay.models import check_precision, sources

    sources(model)  # a wrong option is refused now, although the model loads later
    check_precision(precision)
    if profile:
        profile.mkdir(parents=True, exist_ok=True)
    serve(lambda: yeanay.load(model, profile=profile, threads=threads, precision=precision), profile)
