"""Shows a model while it runs, from arrays that come tick by tick."""

import inspect
import math
import re
import weakref
from collections import defaultdict
from collections.abc import Iterator, MappingView, Sequence
from itertools import count
from types import TracebackType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Self, Unpack

from . import _native
from ._arguments import StrPath, Time, as_number, as_path, as_seconds, check_output
from ._column import Categories, Column, Points, UnreadableColumnError, as_floats, convert, is_from
from ._film import Film, FilmRequest, finished_film, is_film, refuse_film_keywords
from ._messages import say, warn
from ._picture import Picture
from ._style import Style, check_keywords, id_text, native_style
from ._table import length, one_value_each

# Ids that are texts are numbered from here, far from any id that is a number.
_FIRST_TEXT_ID = 2**63
# A text such as "7" is the same id as the number, as it is in a file.
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
# A height above this many metres is in another unit.
_TALLEST = 10


class Live:
    """Takes a running model's positions tick by tick, and gives pictures or writes a film.

        with Live(out="run.mp4", rate=10, bounds=(0, 0, 20, 10), color="speed") as live:
            for _ in range(100):
                model.step()
                live.push(model.positions)

    The film appears when the `with` block ends, or at `close`. An exception drops it.

    Args:
        geometry: The walls or streets, as for `render`.
        rate: The ticks in a second of the run. Without it, each tick needs a time.
        color: "speed" or "density", or the legend's heading for the values that ticks bring.
        size: The width and the height in pixels, which are (1280, 720) by default.
        out: A name that ends in .mp4, .mov or .mkv, or a folder for numbered PNGs. With None,
            there is no film, and only `picture` draws.
        at: The time at which the film starts, which is the first tick's by default.
        fps, speed, seconds, ffmpeg, quiet: These are as for `render`.
        **style: The keywords of `Style`. `bounds` and `color_range` keep the camera and the
            legend from growing with the run.
    """

    def __init__(
        self,
        geometry: object = None,
        *,
        rate: float | None = None,
        color: str | None = None,
        size: Sequence[int] | None = None,
        out: StrPath | None = None,
        at: Time | None = None,
        fps: float | None = None,
        speed: float | None = None,
        seconds: float | None = None,
        ffmpeg: StrPath | None = None,
        quiet: bool = False,
        **style: Unpack[Style],
    ) -> None:
        for name in style.keys() & {"unit", "columns", "kinds", "progress"}:
            raise TypeError(f"{name}= applies only to render(). Live takes people, in metres")
        check_keywords(style, inspect.signature(Live).parameters)
        self._rate = as_number("rate", rate)
        if self._rate is not None and not 0 < self._rate < math.inf:
            raise ValueError(f"rate= takes the ticks in a second, above zero, not {rate}")
        self._text_ids: defaultdict[str, int] = defaultdict(count(_FIRST_TEXT_ID).__next__)
        keywords: dict[str, object] = {**style, "size": size, "color": color}
        self._follow = style.get("follow")
        # This is the number of the agent to follow, until a tick has listed it.
        self._awaited = None if self._follow is None else self._number_of(self._follow)
        keywords["follow"] = self._awaited
        native, inputs = native_style(geometry, keywords)

        request = None
        if out is None:
            refuse_film_keywords(at=at, fps=fps, speed=speed, seconds=seconds, ffmpeg=ffmpeg)
        else:
            path, at = as_path("out", out), as_seconds("at", at)
            if not is_film(path):
                raise ValueError(
                    f"out= must end in .mp4, .mov or .mkv, or be a folder, not {path.name!r}. "
                    "For a still, save what `picture()` returns"
                )
            check_output(path, inputs)
            request = FilmRequest(
                path, start=at, fps=fps, speed=speed, seconds=seconds, ffmpeg=ffmpeg
            )
        self._native: _native.Live | None = _native.Live(native, request)
        self._is_filming = request is not None
        self._on_loss = None
        if request is not None:
            lost = f"{request.path} was not finished. Use Live in a `with` block, or call close()."
            self._on_loss = weakref.finalize(self, warn, [lost])
        self._has_categories = False
        self._film: Film | None = None
        self._quiet = quiet
        self._time = math.nan
        # Times count from the last one that was given, so that rounding errors do not add up.
        self._epoch, self._ticks = 0.0, 0
        self._assumptions: list[str] = []
        self._warnings: list[str] = []

    def push(
        self,
        positions: ArrayLike,
        *,
        ids: ArrayLike | None = None,
        time: Time | None = None,
        color: ArrayLike | None = None,
        heights: ArrayLike | None = None,
    ) -> None:
        """Adds a tick, and the film's frames that lead up to it. A refused tick changes nothing.

        Args:
            positions: Each agent's x and y in metres, with the shape (agents, 2). An agent at NaN
                is absent.
            ids: A whole number or a text for each agent, which is its index by default. Give ids
                if agents come, go or change their order.
            time: The tick's time in seconds, which is 1 / `rate` after the last by default.
            color: A number or a text for each agent to be coloured by.
            heights: Each agent's body height in metres, or one for all.
        """
        native = self._open()
        points = _positions(positions)
        given = as_seconds("time", time)
        if given is not None:
            epoch, ticks, now = given, 0, given
        elif self._rate is not None:
            epoch, ticks = self._epoch, self._ticks
            now = epoch + ticks / self._rate
        else:
            raise ValueError("a tick needs a time. Give push() time=, or give Live() rate=")
        numbers = np.arange(len(points), dtype=np.uint64) if ids is None else self._numbers(ids)
        values = None if color is None else self._colors(color)
        tall = None if heights is None else _heights(heights, len(points))
        for name, column in [("ids", numbers), ("color", values), ("heights", tall)]:
            if column is not None and length(column) != len(points):
                raise ValueError(
                    f"{name}= has {length(column)} values, but there are {len(points)} positions"
                )

        # With nobody there, numbers cannot be told from texts.
        values = values if len(points) else None
        native.push(
            now,
            numbers,
            points.ravel(),
            as_floats(values) if isinstance(values, np.ndarray) else None,
            (values.codes.astype(np.uint32), values.labels)
            if isinstance(values, Categories)
            else None,
            tall,
        )
        self._has_categories |= isinstance(values, Categories)
        self._time, self._epoch, self._ticks = now, epoch, ticks + 1
        if self._awaited is not None and (numbers == np.uint64(self._awaited)).any():
            self._awaited = None
        self._report(native)

    def picture(self) -> Picture:
        """Draws the last tick."""
        return Picture(self._open().picture(), self._time, tuple(self._assumptions))

    @property
    def film(self) -> Film | None:
        """The film that was written, once the run is closed."""
        return self._film

    def close(self) -> Film | None:
        """Finishes and returns any film, and frees the GPU. Closing again does nothing more."""
        native, self._native = self._native, None
        if native is None:
            return self._film
        if self._on_loss is not None:
            self._on_loss.detach()
        try:
            if self._is_filming:
                self._film = finished_film(native.finish_film(), self._assumptions)
        finally:
            native.close()
        if self._awaited is not None:
            warn([f"No tick had the id {self._follow!r}, so the camera followed nobody."])
        return self._film

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if kind is not None:
            self._is_filming, self._awaited = False, None
        self.close()

    def _open(self) -> _native.Live:
        if self._native is None:
            raise ValueError("this run is closed. Use it inside its `with` block, or make another")
        return self._native

    def _number_of(self, agent: object) -> int:
        text = id_text(agent)
        is_whole = not isinstance(agent, str) and text.removeprefix("-").isdecimal()
        if _WHOLE_NUMBER.fullmatch(text) or (is_whole and abs(int(text)) < 2**63):
            return int(text) % 2**64
        return self._text_ids[text]

    def _colors(self, color: ArrayLike) -> Column:
        """Converts a tick's values. If all are missing, they are of the kind that came before."""
        column = one_value_each("color", color)
        missing = column.codes < 0 if isinstance(column, Categories) else np.isnan(column)
        if not missing.all():
            return column
        rows = length(column)
        return Categories(np.full(rows, -1), []) if self._has_categories else np.full(rows, np.nan)

    def _numbers(self, ids: ArrayLike) -> NDArray[np.uint64]:
        """Returns the number under which the native module knows each id."""
        column = one_value_each("ids", ids)
        if not isinstance(column, Categories):
            if column.dtype == np.float64:
                is_whole = (np.abs(column) < 2**53) & (column == np.floor(column))
                if not is_whole.all():
                    wrong = column[~is_whole][0]
                    raise ValueError(f"ids= takes whole numbers or texts, not {wrong}")
            return column.astype(np.int64).astype(np.uint64)
        if (column.codes < 0).any():
            raise ValueError("ids= lacks a value. Every agent needs an id")
        uses = np.bincount(column.codes, minlength=1)
        if uses.max() > 1:
            raise ValueError(f"ids= has {column.labels[uses.argmax()]!r} twice")
        labels = np.array(column.labels, object)
        is_number = np.fromiter(map(bool, map(_WHOLE_NUMBER.fullmatch, labels)), bool)
        known = np.empty(len(labels), np.uint64)
        known[is_number] = labels[is_number].astype(np.int64).astype(np.uint64)
        texts = labels[~is_number]
        known[~is_number] = np.fromiter(map(self._text_ids.__getitem__, texts), np.uint64)
        return known[column.codes]

    def _report(self, native: _native.Live) -> None:
        """Passes on the messages that are new since the last tick."""
        said, warned = len(self._assumptions), len(self._warnings)
        self._assumptions, self._warnings = native.messages()
        if not self._quiet:
            say(self._assumptions[said:])
        warn(self._warnings[warned:])


def _heights(heights: ArrayLike, agents: int) -> NDArray[np.float64]:
    column = one_value_each("heights", [heights] * agents if np.isscalar(heights) else heights)
    if isinstance(column, Categories):
        raise TypeError("heights= takes a number of metres for each agent")
    if (column > _TALLEST).any():
        raise ValueError(f"heights= takes metres, and nobody is {np.nanmax(column):g} m tall")
    return as_floats(column)


def _positions(positions: Any) -> NDArray[np.float64]:
    if isinstance(positions, MappingView | Iterator):
        positions = list(positions)  # type: ignore[arg-type]
    elif is_from(positions, "pandas", "DataFrame"):
        positions = positions.to_numpy(object, na_value=np.nan)
    wanted = "positions must be numbers of the shape (agents, 2)"
    try:
        points = as_floats(positions)
    except (TypeError, ValueError):
        # A series of tuples, or a list in which an absent agent is None, is a column of points.
        try:
            column = convert(positions)
        except UnreadableColumnError:
            column = None
        if not isinstance(column, Points):
            raise TypeError(f"{wanted}, not {positions!r:.80}") from None
        points = column.coordinates
    if points.size == 0:
        return np.empty((0, 2))
    # A list that has only None is a row of NaN, one for each agent.
    if points.ndim == 1 and np.isnan(points).all():
        return np.full((len(points), 2), np.nan)
    if points.ndim != 2 or points.shape[1] != 2:
        raise ValueError(f"{wanted}, not {points.shape}")
    return points
