"""Python's garbage collector. A cluster is many small objects and no cycles, which it would walk again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom() -> None:
    gc.set_threshold(100_000, 50, 1000)


@contextmanager
def collector_paused() -> Iterator[None]:
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@contextmanager
def kept_for_good() -> Iterator[None]:
    """For what lasts as long as the process, such as modules and the input: it is never walked, even at the exit."""
    with collector_paused():
        try:
            yield
        finally:
            gc.freeze()
