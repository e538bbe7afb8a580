"""`glasstree serve`."""

from pathlib import Path
from typing import Annotated

import typer

from glasstree.app import options as opt


def serve(
    context: typer.Context,
    paths: Annotated[list[Path] | None, typer.Argument(help="Tables to offer.")] = None,
    model: opt.Models = None,
    trust: opt.Trust = False,
    port: Annotated[int, typer.Option(help="By default, any free one.", min=0, max=65535)] = 0,
    browser: Annotated[bool, typer.Option(help="Open the address in a browser.")] = True,
    sheet: opt.Sheet = None,
    missing: opt.Missing = None,
    encoding: opt.Encoding = "utf-8",
    decimal: opt.Decimal = None,
    day_first: opt.DayFirst = None,
) -> None:
    """Start the workbench on this machine, and print its address."""
    from glasstree.app.inputs import open_model
    from glasstree.app.server import serving

    models = [open_model(source, trust) for source in model or []]
    serving.serve(paths or [], models, opt.reading(context.params), port, browser=browser)
