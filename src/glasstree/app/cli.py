"""The `glasstree` command."""

import os
import sys
from typing import Annotated, Any

import typer

import glasstree
from glasstree.app.commands import check, compare, demo, explain, export, serve
from glasstree.app.options import flattened
from glasstree.app.terminal import say
from glasstree.errors import GlasstreeError

# Typer has no public name for it, and newer releases no longer take it from Click.
_USAGE_ERROR: Any = typer.BadParameter.__base__

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
for add in (demo.demo, explain.explain, check.check, compare.compare, export.export, serve.serve):
    app.command()(flattened(add))


@app.callback(invoke_without_command=True)
def about(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Turn any black-box model into a few readable rules."""
    if version or context.invoked_subcommand is None:
        typer.echo(f"glasstree {glasstree.__version__}" if version else context.get_help())
        raise typer.Exit


def main() -> None:
    # A pipe's encoding may lack the signs that rules are written with.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        sys.exit(app(standalone_mode=False))
    except GlasstreeError as error:
        say(f"Error: {error}")
    except OSError as error:
        say(f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
        # Python would try again at exit to write what a full disk did not take.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except MemoryError:
        say("Error: There is not enough memory. Parquet is read a part at a time.")
    except _USAGE_ERROR as error:
        say(f"Error: {error.format_message()}")
    sys.exit(2)
