"""A call in a process of its own, since nothing else can stop a library's training midway."""

import multiprocessing
import signal
from collections.abc import Callable
from typing import Any, TypeVar

from glasstree.errors import GlasstreeError
from glasstree.progress import Progress

Result = TypeVar("Result")
_CHECK_SECONDS = 0.1
# A fork server has imported scikit-learn already. A plain fork is not safe beside threads.
_FORKS = "forkserver" in multiprocessing.get_all_start_methods()
_CONTEXT: Any = multiprocessing.get_context("forkserver" if _FORKS else "spawn")
_CONTEXT.set_forkserver_preload(["glasstree.app.training"])


def apart(call: Callable[[], Result], progress: Progress) -> Result:
    """It is killed as soon as `progress` raises."""
    ours, theirs = _CONTEXT.Pipe(duplex=False)
    process = _CONTEXT.Process(target=_answer, args=(call, theirs), daemon=True)
    with theirs:
        process.start()
    try:
        while not ours.poll(_CHECK_SECONDS):
            progress("", 0, 0)
        result: Result | Exception = ours.recv()
    except EOFError:
        raise GlasstreeError("Training was ended by the system. Memory may have run out.") from None
    finally:
        ours.close()
        process.kill()
        process.join()
    if isinstance(result, Exception):
        raise result
    return result


def _answer(call: Callable[[], Any], pipe: Any) -> None:
    # Ctrl-C reaches the whole group, and the parent ends this one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        result = call()
    except Exception as error:
        result = error
    pipe.send(result)
