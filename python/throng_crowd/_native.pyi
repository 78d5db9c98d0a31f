from collections.abc import Callable
from pathlib import Path
from typing import final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self

from ._column import Column
from ._film import FilmRequest

__all__ = ["VERSION", "GpuError", "Live", "Player", "Style", "encode_png"]

VERSION: str

class GpuError(RuntimeError):
    """There is no graphics driver, or the GPU could not draw the picture."""

@final
class Style:
    def __new__(cls, keywords: dict[str, object], models: list[Path]) -> Self: ...
    @property
    def files(self) -> list[Path]: ...
    @property
    def warnings(self) -> list[str]: ...

@final
class Player:
    def __new__(
        cls,
        source: Path | list[tuple[str, Column]],
        rate: float | None,
        unit: str | None,
        columns: list[str],
        kinds: list[tuple[str, str]],
        style: Style,
    ) -> Self: ...
    @property
    def assumptions(self) -> list[str]: ...
    @property
    def warnings(self) -> list[str]: ...
    def picture(self, at: float | None) -> tuple[NDArray[np.uint8], float]: ...
    def write_film(
        self, request: FilmRequest, progress: Callable[[int, int], object] | None
    ) -> tuple[Path, int, bool]: ...

@final
class Live:
    def __new__(cls, style: Style, request: FilmRequest | None) -> Self: ...
    def push(
        self,
        time: float,
        ids: NDArray[np.uint64],
        positions: NDArray[np.float64],
        numbers: NDArray[np.float64] | None,
        categories: tuple[NDArray[np.uint32], list[str]] | None,
        heights: NDArray[np.float64] | None,
    ) -> None: ...
    def picture(self) -> NDArray[np.uint8]: ...
    def finish_film(self) -> tuple[Path, int, bool]: ...
    def close(self) -> None: ...
    def messages(self) -> tuple[list[str], list[str]]: ...

def encode_png(pixels: NDArray[np.uint8]) -> bytes: ...
