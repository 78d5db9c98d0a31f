"""Turns a data frame, arrays or a PedPy object into the named columns that the reader takes."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from operator import itemgetter, methodcaller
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
from ._positions import is_only_position, scale_warnings, split_points

# Values that are given as `color=` become a column of this name, which means nothing to the reader.
COLOR_COLUMN = "color="


@dataclass
class Table:
    """Named columns, with what their source says about them."""

    columns: list[tuple[str, Column]]
    rate: float | None = None
    unit: str | None = None
    warnings: list[str] = field(default_factory=list)


def read_table(data: Any, names: list[str], color: object) -> Table:
    """Converts data in memory. `names` replace its own, and `color` is a name or values."""
    table = Table([])
    color_name, color = (color, None) if isinstance(color, str) else (None, _aligned(color, data))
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

    converted = []
    for name, values in named:
        try:
            converted.append((name, convert(values)))
        except UnreadableColumnError as error:
            # A model's own columns may hold anything, and the picture does not depend on them.
            is_needed = name.lower() in {"id", "time", "frame", "x", "y"} or name == color_name
            if is_needed or is_only_position(name, map(itemgetter(0), named)):
                raise TypeError(f"the column {name!r} {error}") from None
    table.columns, table.warnings = split_points(converted, data), scale_warnings(data)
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
        return _from_mapping(data)
    if isinstance(data, list | tuple):
        return _from_rows(data, names)
    if isinstance(data, np.ndarray) and data.dtype.names:
        return [(name, data[name]) for name in data.dtype.names]
    if isinstance(data, np.ndarray) and data.ndim == 2:
        _require_names(names)
        return [("", values) for values in data.T]
    what = (
        f"an array of the shape {data.shape}" if isinstance(data, np.ndarray) else type_name(data)
    )
    raise TypeError(
        "data must be a path, a pandas or Polars frame, a PedPy TrajectoryData, a dict of columns, "
        f"a list of rows, or a numpy array of (rows, columns) or of (frames, agents, 2), "
        f"not {what}"
    )


def _require_names(names: list[str]) -> None:
    if not names:
        raise ValueError(
            "the data's columns have no names. Name them in order with columns=, such as "
            'columns=["id", "frame", "x", "y"]. "time" may stand for "frame", and "-" skips one'
        )


def _from_mapping(data: Mapping[Any, Any]) -> list[tuple[str, Any]]:
    """Returns a dict's columns. A single value stands for every row, as in pandas."""
    rows = next((len(values) for values in data.values() if _is_sequence(values)), 1)
    return [
        (str(name), np.full(rows, values) if np.isscalar(values) else values)
        for name, values in data.items()
    ]


def _is_sequence(values: Any) -> bool:
    return hasattr(values, "__len__") and not np.isscalar(values) and getattr(values, "ndim", 1) > 0


def _from_rows(rows: Any, names: list[str]) -> list[tuple[str, Any]]:
    """Returns the columns of a list of dicts, of named tuples or of plain sequences."""
    kinds = set(map(type, rows))
    if all(issubclass(kind, Mapping) for kind in kinds):
        keys = dict.fromkeys(chain.from_iterable(rows))
        return [(str(key), list(map(methodcaller("get", key), rows))) for key in keys]
    are_sequences = all(issubclass(kind, list | tuple | np.ndarray) for kind in kinds)
    if not are_sequences or len(set(map(len, rows))) > 1:
        raise TypeError("a list's rows must all be dicts, or all be sequences of one length")
    own = getattr(rows[0], "_fields", None)
    if own is None:
        _require_names(names)
        own = [""] * len(rows[0])
    return [(name, list(map(itemgetter(index), rows))) for index, name in enumerate(own)]


def _aligned(color: Any, data: Any) -> Any:
    """Puts a pandas series in the order of a frame's rows, if its index names them all."""
    if not (is_from(color, "pandas", "Series") and is_from(data, "pandas", "DataFrame")):
        return color
    if not color.index.is_unique or color.index.nlevels != data.index.nlevels:
        return color
    rows = color.index.get_indexer(data.index)
    return color.iloc[rows] if (rows >= 0).all() else color


def _is_frames(data: Any) -> bool:
    if isinstance(data, list | tuple):
        # A row such as (id, time, (x, y)) has no shape.
        with contextlib.suppress(ValueError):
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
