"""Decides which column of points is the position, and what its coordinates are called."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from ._column import Column, Points, as_floats, is_from

# These three are the reader's own lists, with the best name first. A test keeps them alike.
PAIR = "pos position xy coordinate coordinates coords location point geometry cell"
PLANAR = """x,y posx,posy xpos,ypos positionx,positiony xposition,yposition startx,starty xest,yest
    xcenter,ycenter centerx,centery xcoord,ycoord coordx,coordy xcoordinate,ycoordinate xcor,ycor
    px,py easting,northing east,north localx,localy worldx,worldy globalx,globaly
    locationx,locationy agentx,agenty personx,persony vehiclex,vehicley"""
GEOGRAPHIC = "lon,lat lng,lat long,lat longitude,latitude"

_UNIT = re.compile(r"\s*[\[(/].*|( in)?[_ ](m|cm|mm|ft|px|deg)$", re.IGNORECASE)


def crs_of(value: Any) -> Any:
    """Returns the coordinate reference system of a GeoPandas object, or of one in a dict."""
    if isinstance(value, Mapping):
        value = next(
            (part for part in value.values() if is_from(part, "geopandas", "GeoSeries")), None
        )
    is_spatial = is_from(value, "geopandas", "GeoDataFrame", "GeoSeries")
    return getattr(value, "crs", None) if is_spatial else None


def is_in_feet(crs: Any) -> bool:
    """Returns whether a coordinate reference system counts feet."""
    return crs is not None and "foot" in crs.axis_info[0].unit_name


def scale_warnings(data: object) -> list[str]:
    """Returns a warning if the data is on a map whose metres are far from true."""
    projection = getattr(crs_of(data), "coordinate_operation", None)
    if projection is None or "Pseudo Mercator" not in projection.method_name:
        return []
    return [
        "Web Mercator stretches distances and speeds, by half at a latitude of 48 degrees. "
        "Convert the data with to_crs(data.estimate_utm_crs())."
    ]


def is_only_position(name: str, names: Iterable[str]) -> bool:
    """Returns whether no other of these columns could hold the position that this one names."""
    keys = [_key(other) for other in names if other != name]
    return (
        _key(name) in PAIR.split() and not _axis_keys(keys) and set(PAIR.split()).isdisjoint(keys)
    )


def split_points(columns: list[tuple[str, Column | Points]], data: Any) -> list[tuple[str, Column]]:
    """Gives each coordinate of a column of points a column of its own.

    A GeoPandas frame's own points are the position. Otherwise columns such as x and y are, or else
    the points with the best name.
    """
    points = {_key(name): name for name, column in columns if isinstance(column, Points)}
    axis_keys = _axis_keys(_key(name) for name, _ in columns)
    position, active = None, getattr(data, "active_geometry_name", "geometry")
    if is_from(data, "geopandas", "GeoDataFrame") and active in points.values():
        position = active
        columns = [(name, column) for name, column in columns if _key(name) not in axis_keys]
    elif not axis_keys:
        position = next((points[key] for key in PAIR.split() if key in points), None)

    split: list[tuple[str, Column]] = []
    for name, column in columns:
        if isinstance(column, Points):
            axes = _position_axes(name, crs_of(data)) if name == position else _other_axes(name)
            split += zip(axes, map(as_floats, column.coordinates.T), strict=False)
        else:
            split.append((name, column))
    return split


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, _UNIT.sub("", name))).lower()


def _axis_keys(keys: Iterable[str]) -> set[str]:
    """Returns the keys among these that the reader could take for an x and a y."""
    present = set(keys)
    pairs = (pair.split(",") for pair in f"{PLANAR} {GEOGRAPHIC}".split())
    return {key for pair in pairs if present.issuperset(pair) for key in pair}


def _position_axes(name: str, crs: Any) -> list[str]:
    if crs is not None and crs.is_geographic:
        return ["lon", "lat", "z"]
    unit = " [ft]" if is_in_feet(crs) else name.removeprefix(_UNIT.sub("", name))
    return [axis + unit for axis in "xyz"]


def _other_axes(name: str) -> list[str]:
    stem = _UNIT.sub("", name)
    # The reader would take `location.x` and `location.y` for the position.
    axes = "012" if _axis_keys([f"{_key(name)}x", f"{_key(name)}y"]) else "xyz"
    return [f"{stem}.{axis}{name.removeprefix(stem)}" for axis in axes]
