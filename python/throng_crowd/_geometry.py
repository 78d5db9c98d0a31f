"""Turns the many forms of walls and streets into a path or into well-known text (WKT)."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ._arguments import as_path
from ._messages import type_name
from ._positions import crs_of, is_in_feet

_METRES_IN_A_FOOT = 0.3048
_WKT_START = re.compile(
    r"\s*(SRID=\d+;)?\s*((MULTI)?(POLYGON|LINESTRING)|LINEARRING|GEOMETRYCOLLECTION)"
    r"\s*Z?M?\s*(\(|EMPTY)",
    re.IGNORECASE,
)


def geometry_source(geometry: object) -> Path | str | None:
    """Returns the file that holds a geometry, or else its WKT."""
    if geometry is None:
        return None
    if isinstance(geometry, str) and _WKT_START.match(geometry):
        return geometry
    if isinstance(geometry, str | bytes | os.PathLike):
        return as_path("geometry", geometry)
    return _wkt(geometry)


def on_axes_of(data: object, geometry: Any) -> object:
    """Gives GeoPandas's geometry the data's coordinate reference system, with metres for feet."""
    if isinstance(geometry, Mapping) or crs_of(geometry) is None:
        return geometry
    shapes = geometry.geometry if crs_of(data) is None else geometry.geometry.to_crs(crs_of(data))
    if is_in_feet(crs_of(data)):
        return shapes.scale(_METRES_IN_A_FOOT, _METRES_IN_A_FOOT, origin=(0, 0))
    return shapes


def _wkt(geometry: Any) -> str:
    if isinstance(geometry, str) and _WKT_START.match(geometry):
        return geometry
    # These are Shapely's shapes, JuPedSim's `Geometry`, PedPy's areas and GeoPandas's frames.
    if isinstance(getattr(geometry, "wkt", None), str):
        return str(geometry.wkt)
    if hasattr(geometry, "as_wkt"):
        return str(geometry.as_wkt())
    if hasattr(geometry, "polygon"):
        return _wkt(geometry.polygon)
    if hasattr(geometry, "geometry") and hasattr(geometry, "columns"):
        return _wkt(geometry.geometry)
    if isinstance(geometry, Iterable) and not isinstance(geometry, str | bytes | Mapping):
        parts = [part for part in geometry if part is not None]
        return _outline(parts) or "\n".join(map(_wkt, parts))
    raise TypeError(
        "geometry= takes a path, WKT, a Shapely shape, a PedPy WalkableArea, a polygon's (x, y) "
        f"corners or a list of shapes, not {type_name(geometry)}"
    )


def _outline(parts: list[Any]) -> str | None:
    """Returns the polygon with these corners, or None if they are not pairs of numbers."""
    try:
        corners = np.array(parts, np.float64)
    except (TypeError, ValueError):
        return None
    if corners.ndim != 2 or corners.shape[1] != 2:
        return None
    if len(corners) < 3:
        raise ValueError(f"geometry= needs at least 3 corners for a polygon, not {len(corners)}")
    if not np.isfinite(corners).all():
        raise ValueError("geometry= has a corner that is NaN or infinite")
    points = corners.tolist()
    return "POLYGON ((" + ", ".join(f"{x!r} {y!r}" for x, y in [*points, points[0]]) + "))"
