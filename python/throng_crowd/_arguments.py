"""Checks plain arguments, so that an error names the keyword that is at fault."""

import datetime
import os
from collections.abc import Iterable
from pathlib import Path
from typing import SupportsFloat, TypeAlias

import numpy as np

from ._column import convert
from ._messages import type_name

StrPath: TypeAlias = str | os.PathLike[str]
Time: TypeAlias = float | datetime.datetime | datetime.timedelta | np.datetime64 | np.timedelta64


def as_path(keyword: str, value: object) -> Path:
    """Returns a path, with any `~` expanded."""
    if not isinstance(value, str | bytes | os.PathLike):
        raise TypeError(f"{keyword}= takes a path, not {type_name(value)}")
    text = os.fsdecode(value)
    if not text:
        raise ValueError(f"{keyword}= takes a path, not an empty string")
    return Path(os.path.expanduser(text))


def as_number(keyword: str, value: object) -> float | None:
    """Returns a float, or None for None."""
    if value is None:
        return None
    if isinstance(value, SupportsFloat):
        try:
            return float(value)
        except (TypeError, ValueError):
            pass
    raise TypeError(f"{keyword}= takes a number, not {value!r:.80}")


def as_seconds(keyword: str, value: object) -> float | None:
    """Does what `as_number` does, and converts a date or a duration as in a column."""
    if isinstance(value, datetime.datetime | datetime.timedelta | np.datetime64 | np.timedelta64):
        value = convert([value])[0]
    return as_number(keyword, value)


def check_output(out: Path, inputs: Iterable[Path]) -> None:
    """Refuses a file that cannot be written, or that is an input, before any long work."""
    if out.suffix and not out.parent.is_dir():
        raise FileNotFoundError(f"cannot write {out}: its folder does not exist")
    for path in inputs:
        if out.exists() and path.exists() and out.samefile(path):
            raise ValueError(f"out= would overwrite the input {path}. Choose another name")
