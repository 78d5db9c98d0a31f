"""A still picture, which a notebook shows and which can be saved as a PNG."""

import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._arguments import StrPath, as_path, check_output
from ._native import encode_png


@dataclass(frozen=True, eq=False)
class Picture:
    """One moment of a run. A notebook shows it, and numpy and Matplotlib take it as an array."""

    pixels: NDArray[np.uint8]
    """The sRGB values, with the shape (height, width, 4) and the top row first."""
    time: float
    """The moment that is shown, in seconds on the data's own clock."""
    assumptions: tuple[str, ...] = ()
    """What was taken for granted, as whole sentences."""

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height in pixels."""
        return self.pixels.shape[1], self.pixels.shape[0]

    def png(self) -> bytes:
        """Returns the bytes of a PNG file."""
        return encode_png(self.pixels)

    def save(self, path: StrPath) -> Path:
        """Writes a PNG file and returns its path. A failure leaves an older file as it was."""
        path = as_path("path", path)
        if path.suffix.lower() != ".png":
            raise ValueError(f"cannot write {path}: a picture's name must end in .png")
        check_output(path, [])
        partial = path.with_name(f"throng-{secrets.token_hex(8)}.part")
        try:
            partial.write_bytes(self.png())
            partial.replace(path)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None
        finally:
            partial.unlink(missing_ok=True)
        return path

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.pixels, dtype) if copy else np.asarray(self.pixels, dtype)

    def __repr__(self) -> str:
        return f"<Picture of {self.size[0]}x{self.size[1]} pixels at {self.time:.10g} s>"

    def _repr_png_(self) -> bytes:
        return self.png()
