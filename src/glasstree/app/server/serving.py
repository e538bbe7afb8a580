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

from glasstree.app.apart import apart
from glasstree.app.options import Reading
from glasstree.app.server.routes import make_app
from glasstree.app.server.shelf import Shelf
from glasstree.app.server.tables import Tables
from glasstree.blackbox.model import BlackBox
from glasstree.errors import GlasstreeError
from glasstree.progress import silent
from glasstree.table.dictionary import read_dictionary


def serve(
    paths: Sequence[Path],
    models: Sequence[BlackBox],
    reading: Reading,
    dictionary: Path | None,
    port: int,
    *,
    browser: bool,
) -> None:
    if absent := [path for path in paths if not path.exists()]:
        raise GlasstreeError(f"Cannot read {absent[0]}: No such file or directory.")
    words = read_dictionary(dictionary)
    reading.arguments()  # Refuses options that clash.
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise GlasstreeError(f"Cannot listen on port {port}: {error.strerror}.") from error
    token = secrets.token_urlsafe(24)
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}"
    with listener, TemporaryDirectory(prefix="glasstree-") as scratch:
        app = make_app(Shelf(Tables(paths, reading, Path(scratch)), models, words), token)
        _exit_on_signals()
        print(address, flush=True)
        # So that the first training need not wait for its process.
        Thread(target=apart, args=(int, silent), daemon=True).start()
        if browser:
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        # An access log would repeat the token.
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            lifespan="off",
            ws="wsproto",
            timeout_graceful_shutdown=2,
        )
        uvicorn.Server(config).run(sockets=[listener])


def _exit_on_signals() -> None:
    """An orderly exit deletes the uploads. Uvicorn raises a signal again once it has stopped."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    # A closed terminal sends this, unless nohup has it ignored.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
