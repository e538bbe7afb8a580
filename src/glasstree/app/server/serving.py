"""Start the workbench on this machine's loopback address."""

import secrets
import signal
import socket
import sys
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import uvicorn

from glasstree.app.options import Reading
from glasstree.app.server.routes import make_app
from glasstree.app.server.shelf import Shelf
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError


def serve(
    paths: Sequence[Path], models: Sequence[BlackBox], reading: Reading, port: int, *, browser: bool
) -> None:
    if absent := [path for path in paths if not path.exists()]:
        raise GlasstreeError(f"Cannot read {absent[0]}: No such file or directory.")
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise GlasstreeError(f"Cannot listen on port {port}: {error.strerror}.") from error
    token = secrets.token_urlsafe(24)
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}"
    with listener, TemporaryDirectory(prefix="glasstree-") as scratch:
        app = make_app(Shelf(paths, models, Path(scratch), reading), token)
        print(address, flush=True)
        if browser:
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        # An access log would repeat the token.
        config = uvicorn.Config(
            app, log_level="warning", access_log=False, timeout_graceful_shutdown=2
        )
        # Uvicorn raises a signal again once it has stopped. As an exit, it lets uploads be deleted.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        uvicorn.Server(config).run(sockets=[listener])
