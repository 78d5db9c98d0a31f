"""Turns a data frame, arrays or a PedPy object into the named columns that the reader takes."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._column import (
    Categories,
    Column,
    Points,
    UnreadableColumnError,
    as_floats,
    convert,
    is_from,
    take,
)
from ._messages import type_name

# Values that are given as `color=` become a column of this name, which means nothing to the reader.
COLOR_COLUMN = "color="
# These are the names under which the reader finds both coordinates in one cell of a file.
_POSITION_NAMES = {"pos", "position", "xy", "coordinate", "coordinates", "coords", "location"}
_POSITION_NAMES |= {"point", "geometry", "cell"}


@dataclass
class Table:
    """Named columns, with what their source says about them."""

    columns: list[tuple[str, Column]]
    rate: float | None = None
    unit: str | None = None


def read_table(data: Any, names: list[str], color: object) -> Table:
    """Converts data in memory. `names` replace its own, and `color` holds any values to add."""
    table = Table([])
    if is_from(data, "pedpy", "TrajectoryData"):
        table.rate, table.unit = float(data.frame_rate), "m"
        data = data.data.drop(columns="point", errors="ignore")
    if _is_frames(data):
        return _from_frames(data, names, color)
    named = _named_columns(data, names)
    if len(names) > len(named):
        raise ValueError(f"columns= names {len(names)} columns, but the data has {len(named)}")
    if names:
        pairs = zip(names, named, strict=False)
        named = [(name, values) for name, (_, values) in pairs if name != "-"]
    if not named:
        raise ValueError("the data has no columns. It needs an id, a time or a frame, an x and a y")

    taken = {name.lower() for name, _ in named}
    for name, values in named:
        try:
            column = convert(values)
        except UnreadableColumnError as error:
            if name.lower() in {"id", "time", "frame", "x", "y", *_POSITION_NAMES}:
                raise TypeError(f"the column {name!r} {error}") from None
            # A model's own columns may hold anything, and the picture does not depend on them.
            continue
        if isinstance(column, Points):
            axes = _axis_names(name, values, taken)
            taken.update(axes)
            table.columns += zip(axes, map(as_floats, column.coordinates.T), strict=False)
        else:
            table.columns.append((name, column))
    if color is not None:
        column = one_value_each("color", color)
        rows = length(table.columns[0][1]) if table.columns else length(column)
        if length(column) != rows:
            raise ValueError(f"color= has {length(column)} values, but the data has {rows} rows")
        table.columns.append((COLOR_COLUMN, column))
    return table


def one_value_each(keyword: str, values: object) -> Column:
    """Converts the value of a keyword that takes one number or one text for each row."""
    try:
        column = convert(values)
    except UnreadableColumnError as error:
        raise TypeError(f"{keyword}= {error}") from None
    if isinstance(column, Points):
        raise TypeError(f"{keyword}= takes one number or one text for each agent, not several")
    return column


def length(column: NDArray[Any] | Categories) -> int:
    """Returns a column's number of rows."""
    return len(column.codes if isinstance(column, Categories) else column)


def _named_columns(data: Any, names: list[str]) -> list[tuple[str, Any]]:
    if is_from(data, "pandas", "Series"):
        data = data.to_frame()
    if is_from(data, "pandas", "DataFrame"):
        # Mesa keeps the step and the id in the index.
        levels = [name for name in data.index.names if name is not None and name not in data]
        index = [(str(name), data.index.get_level_values(name)) for name in levels]
        return index + [(str(name), values) for name, values in data.items()]
    if is_from(data, "polars", "DataFrame", "LazyFrame"):
        return [(series.name, series) for series in data.lazy().collect().get_columns()]
    if isinstance(data, Mapping):
        return [(str(name), values) for name, values in data.items()]
    if isinstance(data, np.ndarray) and data.dtype.names:
        return [(name, data[name]) for name in data.dtype.names]
    if isinstance(data, np.ndarray) and data.ndim == 2:
        if not names:
            raise ValueError(
                "an array's columns have no names. Name them in order with columns=, such as "
                'columns=["id", "frame", "x", "y"]. "time" may stand for "frame", and "-" skips one'
            )
        return [("", values) for values in data.T]
    what = (
        f"an array of the shape {data.shape}" if isinstance(data, np.ndarray) else type_name(data)
    )
    raise TypeError(
        "data must be a path, a pandas or Polars frame, a PedPy TrajectoryData, a dict of columns, "
        f"or a numpy array of (rows, columns) or of (frames, agents, 2), not {what}"
    )


def _axis_names(name: str, values: object, taken: set[str]) -> list[str]:
    """Names the coordinates of a column of points, which are the position unless another is."""
    if name.lower() not in _POSITION_NAMES or taken & {"x", "y", "lon", "lat"}:
        return [f"{name}.{axis}" for axis in "xyz"]
    in_degrees = getattr(getattr(values, "crs", None), "is_geographic", False)
    return ["lon", "lat", "z"] if in_degrees else ["x", "y", "z"]


def _is_frames(data: Any) -> bool:
    if isinstance(data, list | tuple):
        return len(data) > 0 and np.ndim(data[0]) == 2
    return isinstance(data, np.ndarray) and data.ndim == 3


def _from_frames(data: Any, names: list[str], color: object) -> Table:
    """Converts positions of the shape (frames, agents, 2 or 3). An agent's id is its index."""
    if names:
        raise ValueError("columns= does not apply to an array of (frames, agents, 2)")
    try:
        positions = as_floats(data)
    except ValueError:
        raise ValueError(
            "every frame must have a position for the same number of agents. "
            "Give NaN for an agent that is absent, or give a table with ids"
        ) from None
    frames, agents, coordinates = positions.shape
    if coordinates not in (2, 3):
        raise ValueError(f"positions need the shape (frames, agents, 2), not {positions.shape}")
    frame, agent = np.nonzero(~np.isnan(positions[..., :2]).any(axis=2))
    columns: list[tuple[str, Column]] = [
        ("id", np.ascontiguousarray(agent, np.int64)),
        ("frame", np.ascontiguousarray(frame, np.int64)),
    ]
    columns += zip("xyz", map(as_floats, positions[frame, agent].T), strict=False)
    if color is not None:
        columns.append((COLOR_COLUMN, _colors_of_frames(color, (frames, agents), frame, agent)))
    return Table(columns)


def _colors_of_frames(
    color: Any, shape: tuple[int, int], frame: NDArray[np.intp], agent: NDArray[np.intp]
) -> Column:
    found = None
    with contextlib.suppress(ValueError):
        found = np.shape(color)
    if found not in (shape, shape[1:]):
        raise ValueError(f"color= needs the shape {shape} or {shape[1:]}, not {found}")
    values, rows = (np.ravel(color), frame * shape[1] + agent) if found == shape else (color, agent)
    return take(one_value_each("color", values), rows)
