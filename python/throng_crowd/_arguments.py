"""Checks plain arguments, so that an error names the keyword that is at fault."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import SupportsFloat, TypeAlias

from ._messages import type_name

StrPath: TypeAlias = str | os.PathLike[str]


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


def check_output(out: Path, inputs: Iterable[Path]) -> None:
    """Refuses a file that cannot be written, or that is an input, before any long work."""
    if out.suffix and not out.parent.is_dir():
        raise FileNotFoundError(f"cannot write {out}: its folder does not exist")
    for path in inputs:
        if out.exists() and path.exists() and out.samefile(path):
            raise ValueError(f"out= would overwrite the input {path}. Choose another name")
