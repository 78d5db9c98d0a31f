"""Tells the user what was assumed, what was dropped, and how far a film has come."""

import inspect
import sys
import time
import warnings
from collections.abc import Iterable

_BAR_WIDTH = 24
_SECONDS_BETWEEN_BARS = 0.2


class ThrongWarning(UserWarning):
    """Something was dropped or looks wrong, but the picture or the film was still made."""


def warn(messages: Iterable[str]) -> None:
    """Raises each warning at the line that called into this package."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for message in messages:
        warnings.warn(message, ThrongWarning, stacklevel=level)


def say(messages: Iterable[str]) -> None:
    """Prints each message on standard error."""
    for message in messages:
        print(message, file=sys.stderr)


def type_name(value: object) -> str:
    """Names a value's type for an error message, with its package unless it is built in."""
    package = type(value).__module__.partition(".")[0]
    return f"{package}.{type(value).__name__}".removeprefix("builtins.")


class ProgressBar:
    """A line on standard error that is redrawn as a film's frames are written."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._drawn: float | None = None

    @staticmethod
    def is_watched() -> bool:
        """Returns whether standard error is a terminal or a notebook, and not a log."""
        return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())

    def __call__(self, frames: int, total: int) -> None:
        now = time.monotonic()
        if frames < total and self._drawn is not None and now - self._drawn < _SECONDS_BETWEEN_BARS:
            return
        self._drawn = now
        bar = ("#" * (_BAR_WIDTH * frames // total)).ljust(_BAR_WIDTH, "-")
        left = ""
        if 0 < frames < total:
            left = f", {(now - self._started) * (total - frames) / frames:.0f} s left"
        line = f"[{bar}] {frames}/{total} frames{left}"
        print(f"\r{line:<64}", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        """Ends the line, if there is one."""
        if self._drawn is not None:
            print(file=sys.stderr)
