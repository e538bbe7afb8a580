"""Explanations in the making, and the finished ones that are kept."""

import hashlib
import json
import logging
import secrets
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock, Semaphore, Thread, Timer
from typing import Literal

from glasstree.app.server.wording import in_the_forms_words, problem
from glasstree.errors import GlasstreeError
from glasstree.explanation import Explanation
from glasstree.export.summary import Json
from glasstree.progress import Progress

KEPT_RESULTS, _AT_ONCE, _MOST_UNFINISHED = 24, 2, 40
# A tab that is gone may only be reloading.
_GRACE_SECONDS = 2

Work = Callable[[Progress], Explanation]
Ending = Literal["done", "failed", "cancelled"]


class _Cancelled(BaseException):
    """Not an Exception, so that it is not taken for a fault of the model."""


@dataclass
class Job:
    """It stops when no tab watches it. `outcome` is what the tabs are told at its end."""

    id: str = field(default_factory=lambda: secrets.token_hex(8))
    state: Ending | Literal["running"] = "running"
    progress: tuple[str, int, int] = ("Waiting for its turn", 0, 0)
    explanation: Explanation | None = None
    outcome: Json = field(default_factory=dict)
    watchers: int = 0
    has_turn: bool = False


class Jobs:
    def __init__(self) -> None:
        self._jobs: OrderedDict[Hashable, Job] = OrderedDict()
        self._lock, self._turns = Lock(), Semaphore(_AT_ONCE)

    def watch(self, request: Hashable, work: Work) -> Job:
        """Equal requests share one job."""
        with self._lock:
            job = self._jobs.get(request)
            if job is None:
                if sum(job.state == "running" for job in self._jobs.values()) >= _MOST_UNFINISHED:
                    raise GlasstreeError("The server is busy. Try again in a moment.")
                job = self._jobs[request] = Job()
                Thread(target=self._run, args=(job, work), daemon=True).start()
            job.watchers += 1
            self._jobs.move_to_end(request)
            return job

    def leave(self, job: Job, *, for_good: bool) -> None:
        with self._lock:
            job.watchers -= 1
        timer = Timer(0 if for_good else _GRACE_SECONDS, self._cancel_if_unwatched, [job])
        timer.daemon = True
        timer.start()

    def result(self, job_id: str) -> Explanation:
        with self._lock:
            for request, job in self._jobs.items():
                if job.id == job_id and job.explanation:
                    self._jobs.move_to_end(request)
                    return job.explanation
        raise GlasstreeError("The server no longer holds this result. Press Explain to renew it.")

    def _cancel_if_unwatched(self, job: Job) -> None:
        with self._lock:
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
        ending: Ending = "failed"
        try:
            progress("Reading the table", 0, 0)
            explanation = work(progress)
            progress("Looking for blind spots", 0, 0)
            job.explanation, job.outcome = explanation, {"id": job.id, **_shown(explanation)}
            ending = "done"
        except _Cancelled:
            pass
        except GlasstreeError as error:
            job.outcome = {"problem": problem(error)}
        except Exception as error:
            logging.getLogger("glasstree").exception("An explanation failed.")
            fault = GlasstreeError(f"The explanation failed with {type(error).__name__}: {error}")
            job.outcome = {"problem": problem(fault)}
        with self._lock:
            self._end(job, ending)

    def _end(self, job: Job, ending: Ending) -> None:
        if job.state == "running":
            job.state = ending
        if job.has_turn:
            job.has_turn = False
            self._turns.release()
        # Only a result is of use to a later request.
        done = [request for request, job in self._jobs.items() if job.state == "done"]
        spent = [r for r, job in self._jobs.items() if job.state in ("failed", "cancelled")]
        for request in [*done[:-KEPT_RESULTS], *spent]:
            del self._jobs[request]


def _shown(explanation: Explanation) -> Json:
    """The `stamp` tells whether an address's node numbers are for these rules."""
    summary = explanation.view_data()
    about = summary["about"]
    about["remarks"] = [*map(in_the_forms_words, about["remarks"])]
    rules = json.dumps([about["fingerprint"], summary["nodes"]])
    return {"summary": summary, "stamp": hashlib.sha256(rules.encode()).hexdigest()[:10]}
