"""Makes a request to stop wait for the few renames of a write, so that it leaves no half edit."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_renaming = threading.RLock()


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds the signals back. A mask would not do: any other thread could still take them."""
    held: list[int] = []
    try:
        with _handled([*_ENDINGS, signal.SIGINT], lambda number, _: held.append(number)), _renaming:
            yield
    finally:
        for number in held:
            signal.raise_signal(number)


@contextmanager
def waiting_for_writes() -> Iterator[None]:
    """For a main thread whose other threads write, since only it can handle signals."""
    before = {number: signal.getsignal(number) for number in _ENDINGS}

    def after_renames(number: int, _: FrameType | None) -> None:
        with _renaming:
            signal.signal(number, before[number])
            signal.raise_signal(number)

    with _handled(_ENDINGS, after_renames):
        yield


@contextmanager
def _handled(
    numbers: Iterable[int], handler: Callable[[int, FrameType | None], None]
) -> Iterator[None]:
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                if signal.getsignal(number) is not None:  # else Python could not put it back
                    stack.callback(signal.signal, number, signal.signal(number, handler))
        yield
