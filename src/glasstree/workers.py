"""A thread pool that lives for one run.

Numba's own `parallel=True` aborts when called from several threads or after a fork, so kernels
release the GIL and ordinary threads share them out.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from itertools import chain, islice
from typing import Self, TypeVar

from joblib import cpu_count

Item = TypeVar("Item")
Result = TypeVar("Result")

# A block of this many rows stays in cache while each of its columns is read in turn.
BLOCK_ROWS = 32_768


class Workers:
    def __init__(self, count: int | None = None, check: Callable[[], None] = lambda: None) -> None:
        """`check` is called before each batch of tasks, and may raise to stop the run."""
        self.check = check
        self.count = count or cpu_count()
        self._pool = ThreadPoolExecutor(self.count) if self.count > 1 else None
        self._beside = ThreadPoolExecutor(1) if self.count > 1 else None

    def map(self, task: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        self.check()
        items = list(items)
        if self._pool is None or len(items) < 2:
            return [task(item) for item in items]
        results: dict[int, Result] = {}
        errors: dict[int, BaseException] = {}
        waiting = deque(enumerate(items))

        def work() -> None:
            while not errors and (taken := _first(waiting)):
                try:
                    results[taken[0]] = task(taken[1])
                except BaseException as error:
                    errors[taken[0]] = error

        # The caller works too, as waking a thread can take longer than a small task does.
        others = [self._pool.submit(work) for _ in range(min(self.count, len(items)) - 1)]
        work()
        for other in others:
            if not other.cancel():
                other.result()
        if errors:
            raise errors[min(errors)]
        return [results[at] for at in range(len(items))]

    def begin(self, task: Callable[[], Result]) -> Callable[[], Result]:
        """Start a task beside the others, and give a call that waits for it, or runs it."""
        return task if self._beside is None else self._beside.submit(task).result

    def for_rows(self, n_rows: int) -> "Workers":
        """On short columns, threads only wait for each other's hold on the interpreter."""
        return self if 2 * n_rows > BLOCK_ROWS else SERIAL

    def stream(self, streams: Iterable[Iterator[Item]]) -> Iterator[Item]:
        """The items of all the streams as they come. Each worker reads one item ahead."""
        if self._pool is None:
            yield from chain.from_iterable(streams)
            return
        waiting, pool = iter(streams), self._pool
        reading = {pool.submit(next, each, None): each for each in islice(waiting, self.count)}
        while reading:
            ready = wait(reading, return_when=FIRST_COMPLETED).done.pop()
            item, stream = ready.result(), reading.pop(ready)
            if following := next(waiting, None) if item is None else stream:
                reading[pool.submit(next, following, None)] = following
            if item is not None:
                yield item

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for pool in filter(None, (self._pool, self._beside)):
            pool.shutdown(cancel_futures=True)


def _first(waiting: deque[Item]) -> Item | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


SERIAL = Workers(1)


def blocks(length: int, size: int = BLOCK_ROWS) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
