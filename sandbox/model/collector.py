"""Python's garbage collector, which would walk a cluster's many small objects again and again.

They form no cycles, so it would find nothing. These switches affect the whole process: they are
for a program's entry point, and not for code that another program calls.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom() -> None:
    gc.set_threshold(100_000, 50, 1000)


def skip_last_collection() -> None:
    """Python walks everything once more as it exits, which is a tenth of a short command."""
    gc.freeze()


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
    """What exists when the block ends, such as modules and the input, is never walked again."""
    with collector_paused():
        try:
            yield
        finally:
            gc.freeze()
