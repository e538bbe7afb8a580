"""`glasstree serve`."""

from pathlib import Path
from typing import Annotated

import typer

from glasstree.app import options as opt
from glasstree.app.terminal import import_engine


def serve(
    reading: opt.Reading,
    access: opt.Access,
    paths: Annotated[list[Path] | None, typer.Argument(help="Tables to offer.")] = None,
    model: opt.Models = None,
    dictionary: opt.Dictionary = None,
    port: Annotated[int, typer.Option(help="By default, any free one.", min=0, max=65535)] = 0,
    browser: Annotated[bool, typer.Option(help="Open the address in a browser.")] = True,
) -> None:
    """Start the workbench on this machine, and print its address."""
    import_engine()
    from glasstree.app.loading import open_model
    from glasstree.app.server import serving

    models = [open_model(source, access) for source in model or []]
    serving.serve(paths or [], models, reading, dictionary, port, browser=browser)
