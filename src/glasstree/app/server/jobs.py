"""Explanations in the making, and the finished ones that are kept."""

import logging
import secrets
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock, Semaphore, Thread
from typing import Literal

from glasstree.errors import GlasstreeError
from glasstree.explanation import Explanation
from glasstree.export.summary import Json
from glasstree.progress import Progress

KEPT_RESULTS, _AT_ONCE, _MOST_UNFINISHED = 24, 2, 40

Work = Callable[[Progress], tuple[Explanation, list[str]]]


class _Cancelled(BaseException):
    """Not an Exception, so that it is not taken for a fault of the model."""


@dataclass
class Job:
    """`watchers` are the tabs that wait for it. It stops when the last one cancels."""

    id: str = field(default_factory=lambda: secrets.token_hex(8))
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    progress: tuple[str, int, int] = ("Waiting for its turn", 0, 0)
    messages: list[str] = field(default_factory=list)
    explanation: Explanation | None = None
    summary: Json | None = None
    watchers: set[str] = field(default_factory=set)
    has_turn: bool = False


class Jobs:
    def __init__(self) -> None:
        self._jobs: OrderedDict[Hashable, Job] = OrderedDict()
        self._lock, self._turns = Lock(), Semaphore(_AT_ONCE)

    def start(self, request: Hashable, tab: str, work: Work) -> Job:
        """Equal requests share one job."""
        with self._lock:
            job = self._jobs.get(request)
            if job is None or job.state in ("failed", "cancelled"):
                if sum(job.state == "running" for job in self._jobs.values()) >= _MOST_UNFINISHED:
                    raise GlasstreeError("The server is busy. Try again in a moment.")
                job = self._jobs[request] = Job()
                Thread(target=self._run, args=(job, work), daemon=True).start()
            if job.state == "running":
                job.watchers.add(tab)
            self._jobs.move_to_end(request)
            return job

    def get(self, job_id: str) -> Job:
        with self._lock:
            for job in self._jobs.values():
                if job.id == job_id:
                    return job
        raise GlasstreeError("The server no longer holds this result. Press Explain again.")

    def cancel(self, job: Job, tab: str) -> None:
        with self._lock:
            job.watchers.discard(tab)
            if not job.watchers:
                # Its turn passes on at once, even while it is in a step that cannot be stopped.
                self._end(job, "cancelled")

    def _run(self, job: Job, work: Work) -> None:
        def progress(stage: str, done: int, total: int) -> None:
            if job.state != "running":
                raise _Cancelled
            if stage:
                job.progress = stage, done, total

        self._turns.acquire()
        with self._lock:
            job.has_turn = True
        outcome: Literal["done", "failed"] = "failed"
        try:
            progress("Reading the table", 0, 0)
            explanation, job.messages = work(progress)
            progress("Looking for blind spots", 0, 0)
            job.explanation, job.summary, outcome = explanation, explanation.view_data(), "done"
        except _Cancelled:
            pass
        except GlasstreeError as error:
            job.messages = [str(error)]
        except Exception as error:
            logging.getLogger("glasstree").exception("An explanation failed.")
            job.messages = [f"The explanation failed with {type(error).__name__}: {error}"]
        with self._lock:
            self._end(job, outcome)

    def _end(self, job: Job, state: Literal["done", "failed", "cancelled"]) -> None:
        if job.state == "running":
            job.state = state
        if job.has_turn:
            job.has_turn = False
            self._turns.release()
        finished = [request for request, job in self._jobs.items() if job.state != "running"]
        for request in finished[:-KEPT_RESULTS]:
            del self._jobs[request]
