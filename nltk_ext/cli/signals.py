"""Ending at once on Ctrl-C, and leaving no draft behind.

KeyboardInterrupt would not do. It waits for a kernel, the compiler and other threads to finish,
and inside one of the compiler's callbacks it is printed and then lost.
"""

import os
import signal
import socket
import threading
import time

from nltk_ext.core.files import remove_own_drafts

_GRACE_SECONDS = 0.5  # for the main thread to end the process itself


def end_on_signals() -> None:
    """From now on, SIGINT, SIGTERM and SIGHUP end the process, unless it ignores them."""
    if threading.current_thread() is not threading.main_thread():
        return
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
            signal.signal(number, _end)
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.detach(), warn_on_full_buffer=False)
    threading.Thread(target=_watch, args=[receiver], daemon=True).start()


def _end(number: int, _frame: object) -> None:
    remove_own_drafts()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)  # so that a shell's loop stops too
    os._exit(128 + number)  # a container's first process outlives that signal


def _watch(receiver: socket.socket) -> None:
    """Python runs `_end` only in the main thread, which may be deep in compiled code."""
    while signal.getsignal(number := receiver.recv(1)[0]) is not _end:
        pass
    time.sleep(_GRACE_SECONDS)
    remove_own_drafts()
    os._exit(128 + number)
