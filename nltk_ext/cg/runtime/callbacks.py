"""Letting Ctrl-C reach a kernel, which asks Python from time to time whether to go on."""

import ctypes
import signal
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager

from nltk_ext.cg.compiler.tables import FAILED


class Callback:
    """Lets a kernel call `answer` at `address`. An error is kept, since it cannot pass a kernel."""

    def __init__(self, answer: Callable[[int], int]) -> None:
        self.errors: list[BaseException] = []
        # Python raises a waiting Ctrl-C as it enters a function, before any `try`, and ctypes
        # would drop it. A generator is entered in the middle of its `try`.
        answers = _answers(answer, self.errors)
        next(answers)
        self._pointer = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(answers.send)
        # Not ctypes.cast, whose cycle of references would keep all the work arrays alive.
        self.address = ctypes.c_void_p.from_buffer(self._pointer).value


def _answers(answer: Callable[[int], int], errors: list[BaseException]) -> Generator[int, int]:
    while True:
        try:
            request = yield FAILED
            while True:
                request = yield answer(request)
        except GeneratorExit:
            return
        except BaseException as error:
            errors.append(error)


@contextmanager
def set_on_interrupt(interrupted: threading.Event) -> Iterator[None]:
    """Set an event on Ctrl-C, which only the main thread would otherwise learn of."""
    is_usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not is_usual or threading.current_thread() is not threading.main_thread():
        yield  # the program has its own way with Ctrl-C
        return

    def handle(*_: object) -> None:
        interrupted.set()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
