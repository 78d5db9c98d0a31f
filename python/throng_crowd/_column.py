"""Turns one column of numpy, pandas or Polars into plain arrays.

pandas, Polars and Shapely are never imported here: a value can be theirs only if the user has
imported them. Columns of Python objects are walked by `map`, which runs no Python code for a row.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, MappingView
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum
from itertools import count, repeat
from numbers import Integral, Real
from operator import attrgetter, methodcaller, sub
from typing import Any, NamedTuple, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray


class Categories(NamedTuple):
    """Texts, as indices into their labels. The index -1 is a missing value."""

    codes: NDArray[np.int64]
    labels: list[str]


class Points(NamedTuple):
    """A point in each cell, as rows of two or three coordinates."""

    coordinates: NDArray[np.float64]


Column: TypeAlias = NDArray[np.float64] | NDArray[np.int64] | Categories

_EPOCH = datetime(1970, 1, 1)


class UnreadableColumnError(TypeError):
    """A column holds neither numbers, texts, times nor points."""


def is_from(value: object, module: str, *classes: str) -> bool:
    """Returns whether a value is of one of a module's classes, without importing the module."""
    found = (getattr(sys.modules.get(module), name, None) for name in classes)
    return isinstance(value, tuple(filter(None, found)))


def convert(values: Any) -> Column | Points:
    """Converts a series, an array or a list. Times become seconds, and truth values categories."""
    if is_from(values, "pandas", "Series", "Index", "Categorical"):
        return _from_pandas(values)
    if is_from(values, "polars", "Series"):
        return _from_polars(values)
    if isinstance(values, list | tuple | MappingView | Iterator):
        return _from_objects(np.fromiter(values, object))  # type: ignore[arg-type]
    if isinstance(values, np.ma.MaskedArray):
        return _from_masked(values)
    return _from_numpy(np.asarray(values))


def as_floats(values: Any) -> NDArray[np.float64]:
    """Returns a contiguous array of floats, in which None and masked values are NaN."""
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    return np.require(np.asarray(values, np.float64), requirements=["C", "A"])


def _from_numpy(array: NDArray[Any]) -> Column | Points:
    kind = array.dtype.kind
    if array.ndim == 2 and array.shape[1] in (2, 3) and kind in "iuf":
        return Points(as_floats(array))
    if array.ndim != 1:
        raise UnreadableColumnError(f"has the shape {array.shape}, and not one value in each row")
    if kind == "f":
        return as_floats(array)
    if kind == "i" or (kind == "u" and array.max(initial=0) <= np.iinfo(np.int64).max):
        return np.require(array, np.int64, ["C", "A"])
    if kind == "b":
        return Categories(array.astype(np.int64), ["False", "True"])
    if kind in "mM":
        elapsed = array - np.datetime64(0, "s") if kind == "M" else array
        return as_floats(elapsed / np.timedelta64(1, "s"))
    if kind == "S":
        return _categories(np.char.decode(array, "utf-8", "replace").tolist())
    if kind in "uUT":
        return _categories(array.tolist())
    if kind == "O":
        return _from_objects(array)
    raise UnreadableColumnError(f"holds {array.dtype}, and not numbers, texts or times")


def _from_masked(array: Any) -> Column | Points:
    if array.ndim != 1:
        return _from_numpy(as_floats(array))
    return _with_gaps(_from_numpy(array.compressed()), np.ma.getmaskarray(array))


def _from_objects(cells: NDArray[np.object_]) -> Column | Points:
    """Converts Python objects, among which None and NaN are missing."""
    missing = _are(cells, type(None))
    floats = _are(cells, float | np.floating)
    missing[floats] = np.isnan(cells[floats].astype(np.float64))
    present = cells[~missing]
    kinds = set(map(type, present))

    def all_are(classes: Any) -> bool:
        return all(issubclass(kind, classes) for kind in kinds)

    column: Column | Points
    if not kinds:
        column = np.empty(0)
    elif all_are(Enum):
        column = _categories(list(map(attrgetter("name"), present)))
    elif all_are(bool | np.bool_):
        column = _from_numpy(present.astype(bool))
    elif all_are(np.datetime64) or all_are(np.timedelta64):
        column = _from_numpy(np.array(list(present)))
    elif all_are(datetime) or all_are(timedelta):
        column = _seconds(present)
    elif all_are(Integral):
        try:
            column = present.astype(np.int64)
        except OverflowError:
            column = _categories(present.tolist())
    elif all_are(Real | Decimal):
        try:
            column = present.astype(np.float64)
        except OverflowError:
            raise UnreadableColumnError("holds a number that is too large") from None
    elif all_are(tuple | list | np.ndarray):
        column = _points(present)
    elif "shapely" in sys.modules and all_are(sys.modules["shapely"].Geometry):
        column = _shapely_points(present)
    else:
        column = _categories(present.tolist())
    return _with_gaps(column, missing)


def _are(cells: NDArray[np.object_], classes: Any) -> NDArray[np.bool_]:
    return np.fromiter(map(isinstance, cells, repeat(classes)), bool, len(cells))


def _seconds(cells: NDArray[np.object_]) -> NDArray[np.float64]:
    """Converts durations, or dates. A date that names no zone is taken to be in UTC."""
    elapsed: Any = cells
    if isinstance(cells[0], datetime):
        epoch = _EPOCH if cells[0].tzinfo is None else _EPOCH.replace(tzinfo=timezone.utc)
        elapsed = map(sub, cells, repeat(epoch))
    try:
        return np.fromiter(map(methodcaller("total_seconds"), elapsed), np.float64, len(cells))
    except TypeError:
        raise UnreadableColumnError("holds dates with a time zone and dates with none") from None


def _shapely_points(cells: NDArray[np.object_]) -> Points:
    shapely = sys.modules["shapely"]
    if (shapely.get_type_id(cells) != shapely.GeometryType.POINT).any():
        raise UnreadableColumnError("holds shapes that are not points")
    # An empty point has bounds of NaN, where asking for its x would fail.
    return Points(shapely.bounds(cells)[:, :2])


def _points(cells: NDArray[np.object_]) -> Points:
    try:
        coordinates = np.array(cells.tolist(), np.float64)
    except (TypeError, ValueError):
        coordinates = np.empty(0)
    if coordinates.ndim != 2 or coordinates.shape[1] not in (2, 3):
        raise UnreadableColumnError("holds sequences that are not all (x, y) or all (x, y, z)")
    return Points(coordinates)


def _categories(cells: list[Any]) -> Categories:
    indices: defaultdict[object, int] = defaultdict(count().__next__)
    try:
        codes = np.fromiter(map(indices.__getitem__, cells), np.int64, len(cells))
    except TypeError as error:
        raise UnreadableColumnError(f"holds values that cannot be categories: {error}") from None
    # A file's name may hold lone surrogates, which are not UTF-8.
    encoded = map(methodcaller("encode", "utf-8", "replace"), map(str, indices))
    return Categories(codes, list(map(bytes.decode, encoded)))


@overload
def take(column: Column, rows: NDArray[Any]) -> Column: ...
@overload
def take(column: Points, rows: NDArray[Any]) -> Points: ...
def take(column: Column | Points, rows: NDArray[Any]) -> Column | Points:
    """Returns a column's values at `rows`, with a missing value for each -1."""
    if isinstance(column, Categories):
        return Categories(np.append(column.codes, -1)[rows], column.labels)
    if isinstance(column, Points):
        gap = np.full(column.coordinates.shape[1], np.nan)
        return Points(np.vstack([column.coordinates, gap])[rows])
    if rows.min(initial=0) >= 0:
        return np.asarray(column[rows])
    # A float would merge ids this large.
    if column.dtype == np.int64 and np.abs(column).max(initial=0) >= 2**53:
        return take(_categories(column.tolist()), rows)
    return as_floats(np.append(column, np.nan)[rows])


def _with_gaps(column: Column | Points, missing: NDArray[np.bool_]) -> Column | Points:
    """Spreads a column's values over the rows that are not missing."""
    if not missing.any():
        return column
    return take(column, np.where(missing, -1, np.cumsum(~missing) - 1))


def _from_pandas(values: Any) -> Column | Points:
    pandas = sys.modules["pandas"]
    series = pandas.Series(values)
    dtype = series.dtype
    if isinstance(dtype, pandas.CategoricalDtype | pandas.StringDtype):
        codes, distinct = series.factorize()
        return take(_from_numpy(np.asarray(distinct)), np.asarray(codes))
    if dtype.kind == "M" and series.dt.tz is not None:
        return _from_numpy(series.dt.tz_convert(None).to_numpy())
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _from_numpy(series.to_numpy())
    missing = series.isna().to_numpy()
    present = _from_numpy(series[~missing].to_numpy())
    return _with_gaps(present, missing)


def _from_polars(series: Any) -> Column | Points:
    polars = sys.modules["polars"]
    if series.dtype in (polars.String, polars.Categorical, polars.Enum):
        texts = series.cast(polars.String)
        labels = texts.drop_nulls().unique(maintain_order=True)
        codes = texts.cast(polars.Enum(labels)).to_physical().cast(polars.Int64).fill_null(-1)
        return Categories(np.require(codes.to_numpy(), np.int64, ["C", "A"]), labels.to_list())
    missing = series.is_null().to_numpy()
    present = series.drop_nulls()
    if series.dtype == polars.Time:
        present = present.cast(polars.Int64) / 1e9
    elif series.dtype == polars.Struct:
        present = present.struct.unnest()
        names = sorted(present.columns, key=str.lower)
        if list(map(str.lower, names)) in (["x", "y"], ["x", "y", "z"]):
            present = present.select(names)
    elif series.dtype == polars.List and present.list.len().unique().to_list() in ([2], [3]):
        present = present.list.to_array(present.list.len()[0])
    try:
        array = present.to_numpy()
    except polars.exceptions.InvalidOperationError:
        # numpy has no integers of 128 bits.
        array = np.fromiter(present.to_list(), object)
    return _with_gaps(_from_numpy(array), missing)
