"""How far a long call has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class Progress(NamedTuple):
    routine: str
    stage: str
    seconds: float
    fraction: float | None


_listener: ContextVar[Callable[[Progress], None] | None] = ContextVar("listener", default=None)


def hear(routine: str, stage: str, seconds: float, fraction: float | None) -> None:
    """The library calls this ten times a second, on the thread that made the call."""
    if listener := _listener.get():
        listener(Progress(routine, stage, seconds, fraction))


@contextmanager
def progress(callback: Callable[[Progress], None] | None = None) -> Iterator[None]:
    """Within it, calls show a line on stderr, or else report to `callback`. If that raises, so does the call."""
    shown = False

    def show(now: Progress) -> None:
        nonlocal shown
        shown = True
        share = "" if now.fraction is None else f" {now.fraction:.0%}"
        print(f"\r{now.routine}{share} {now.seconds:.1f} s {now.stage}".ljust(60), end="", file=sys.stderr, flush=True)

    token = _listener.set(callback or show)
    try:
        yield
    finally:
        _listener.reset(token)
        if shown:
            print(file=sys.stderr)
