"""Makes a still or a film of a recorded run in one call."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, overload

from numpy.typing import ArrayLike
from typing_extensions import Unpack

from . import _native
from ._arguments import StrPath, Time, as_number, as_path, as_seconds, check_output
from ._film import Film, FilmRequest, finished_film, is_film, refuse_film_keywords
from ._geometry import on_axes_of
from ._messages import ProgressBar, say, type_name, warn
from ._picture import Picture
from ._style import Style, check_keywords, id_text, native_style
from ._table import COLOR_COLUMN, read_table


@overload
def render(
    data: object,
    geometry: object = None,
    *,
    rate: float | None = None,
    unit: Literal["m", "cm", "mm", "ft"] | None = None,
    columns: Sequence[str] | None = None,
    kinds: Mapping[Any, str] | None = None,
    color: str | ArrayLike | None = None,
    at: Time | None = None,
    size: Sequence[int] | None = None,
    out: None = None,
    quiet: bool = False,
    **style: Unpack[Style],
) -> Picture: ...
@overload
def render(
    data: object,
    geometry: object = None,
    *,
    rate: float | None = None,
    unit: Literal["m", "cm", "mm", "ft"] | None = None,
    columns: Sequence[str] | None = None,
    kinds: Mapping[Any, str] | None = None,
    color: str | ArrayLike | None = None,
    at: Time | None = None,
    size: Sequence[int] | None = None,
    out: StrPath | None,
    fps: float | None = None,
    speed: float | None = None,
    seconds: float | None = None,
    ffmpeg: StrPath | None = None,
    progress: Callable[[int, int], object] | None = None,
    quiet: bool = False,
    **style: Unpack[Style],
) -> Picture | Film: ...
def render(
    data: object,
    geometry: object = None,
    *,
    rate: float | None = None,
    unit: Literal["m", "cm", "mm", "ft"] | None = None,
    columns: Sequence[str] | None = None,
    kinds: Mapping[Any, str] | None = None,
    color: str | ArrayLike | None = None,
    at: Time | None = None,
    size: Sequence[int] | None = None,
    out: StrPath | None = None,
    fps: float | None = None,
    speed: float | None = None,
    seconds: float | None = None,
    ffmpeg: StrPath | None = None,
    progress: Callable[[int, int], object] | None = None,
    quiet: bool = False,
    **style: Unpack[Style],
) -> Picture | Film:
    """Shows recorded trajectories as walking people, in a still or a film.

    Args:
        data: A trajectory file's path, a pandas or Polars frame, a PedPy `TrajectoryData`, a dict
            of columns, a list of rows, a structured array, an array of (rows, columns), or one of
            (frames, agents, 2). A table needs an id, a time or a frame, and a position.
        geometry: The walls or streets: a path, WKT, a Shapely shape, a PedPy `WalkableArea`, a
            polygon's corners, or a list of shapes. A polygon is walkable, and its holes are not.
        rate: The frames a second, for data that counts frames.
        unit: The unit of positions, which is metres unless the data says otherwise.
        columns: The names of the columns in order, in place of the data's own. "-" skips one.
        kinds: What each value of a column such as `type` stands for: "person", "bicycle", "car",
            "bus" or "truck". It is needed only for values whose words do not say so.
        color: A column's name, "speed" or "density", or an array with a value for each row.
        at: The time of a still, or the start of a film, on the data's own clock. It is in
            seconds, or a date or a duration. By default a still shows a busy moment.
        size: The width and the height in pixels, which are (1280, 720) by default.
        out: A name that ends in .png for a still, or in .mp4, .mov or .mkv for a film. A folder
            gets numbered PNGs. With None, nothing is written.
        fps: A film's frames a second, which are 30 by default.
        speed: The seconds of the run that pass in a second of the film.
        seconds: The seconds of the run that the film covers.
        ffmpeg: The program that encodes it, in place of the one on the PATH or imageio-ffmpeg's.
        progress: A function that gets the frames so far and their total, in place of the
            progress bar. An exception from it cancels the film.
        quiet: True prints neither the assumptions nor the progress bar.
        **style: The keywords of `Style`, such as `view="above"`, `trails=3` and `follow=7`.

    Returns:
        A `Film` if `out` names one, and otherwise a `Picture`. A notebook shows either.

    Raises:
        TypeError, ValueError: The data or a keyword is wrong. The message gives the way out.
        OSError: A file cannot be read or written.
        GpuError: There is no graphics driver.
    """
    check_keywords(style, inspect.signature(render).parameters)
    rate, at, names = as_number("rate", rate), as_seconds("at", at), _names(columns)
    if not isinstance(unit, str | None):
        raise TypeError(f'unit= takes "m", "cm", "mm" or "ft", not {unit!r:.80}')
    if not isinstance(kinds, Mapping | None):
        raise TypeError(f'kinds= takes a dict such as {{"lkw": "truck"}}, not {kinds!r:.80}')
    types = [(id_text(label), str(kind)) for label, kind in (kinds or {}).items()]
    path = None if out is None else as_path("out", out)
    request = None
    if path is not None and is_film(path):
        request = FilmRequest(path, start=at, fps=fps, speed=speed, seconds=seconds, ffmpeg=ffmpeg)
    elif path is not None and path.suffix.lower() != ".png":
        raise ValueError(
            "out= must end in .png for a still, or in .mp4, .mov or .mkv for a film, "
            f"or be a folder for numbered PNGs, not {path.name!r}"
        )
    else:
        refuse_film_keywords(fps=fps, speed=speed, seconds=seconds, ffmpeg=ffmpeg)
    if progress is not None and not callable(progress):
        raise TypeError(
            f"progress= takes a function of the frames done and their total, not {progress!r:.80}."
            " To hide the progress bar, give quiet=True"
        )

    keywords: dict[str, object] = {**style, "size": size, "color": color}
    values = None if isinstance(color, str) else color
    if values is not None:
        keywords["color"] = COLOR_COLUMN
        if style.get("color_label") is None:
            name = getattr(values, "name", None)
            keywords["color_label"] = name if isinstance(name, str) else ""
    native, inputs = native_style(on_axes_of(data, geometry), keywords)
    file = as_path("data", data) if isinstance(data, str | bytes | os.PathLike) else None
    if path is not None:
        check_output(path, inputs if file is None else [*inputs, file])

    if file is None:
        table = read_table(data, names, color)
        warn(table.warnings)
        if rate is not None and table.rate is not None and rate != table.rate:
            warn([f"The data says {table.rate:g} frames a second, but the given {rate:g} is used."])
        rate = table.rate if rate is None else rate
        player = _native.Player(table.columns, rate, unit or table.unit, [], types, native)
    elif values is None:
        player = _native.Player(file, rate, unit, names, types, native)
    else:
        raise TypeError(f"for a file, color= takes a column's name, not {type_name(values)}")
    if not quiet:
        say(player.assumptions)
    warn(player.warnings)
    if request is None:
        return _still(player, at, path)
    return _film(player, request, progress, quiet)


def _names(columns: object) -> list[str]:
    if columns is None:
        return []
    if isinstance(columns, str):
        return columns.split(",")
    if isinstance(columns, Iterable) and not isinstance(columns, Mapping | set):
        names = list(columns)
        if all(isinstance(name, str) for name in names):
            return names
    raise TypeError(
        f'columns= takes names in order, such as ["id", "frame", "x", "y"], not {columns!r:.80}'
    )


def _still(player: _native.Player, at: float | None, path: Path | None) -> Picture:
    picture = Picture(*player.picture(at), tuple(player.assumptions))
    if path is not None:
        picture.save(path)
    return picture


def _film(
    player: _native.Player,
    request: FilmRequest,
    progress: Callable[[int, int], object] | None,
    quiet: bool,
) -> Film:
    bar = ProgressBar()
    if progress is None and not quiet and bar.is_watched():
        progress = bar
    try:
        written = player.write_film(request, progress)
    finally:
        bar.close()
    return finished_film(written, player.assumptions)
