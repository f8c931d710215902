"""The progress bar."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_QUIET_SECONDS = 1.0


@contextmanager
def progress_bar(
    total: int, show: bool | None, unit: str = "sweeps"
) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the units just done. With `show` None the bar appears after a
    second, on a terminal or in a notebook; short runs never import tqdm."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    due = time.monotonic() + (0 if show else _QUIET_SECONDS)
    bar, done = None, 0

    with ExitStack() as stack:

        def advance(count: int) -> None:
            nonlocal bar, done
            done += count
            if bar is not None:
                bar.update(count)
            elif (watched if show is None else show) and time.monotonic() >= due:
                from tqdm.auto import tqdm

                bar = stack.enter_context(tqdm(total=total, initial=done, unit=f" {unit}"))

        yield advance
