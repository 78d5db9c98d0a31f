"""The keywords that shape a picture, which `render` and `Live` share."""

import difflib
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, TypedDict

import numpy as np

from . import _native
from ._arguments import StrPath, as_path
from ._geometry import geometry_source
from ._messages import warn

_DEFAULT_TRAIL_SECONDS = 5.0


class Style(TypedDict, total=False):
    """The further keywords of `render` and `Live`. Lengths are in metres, on the data's axes.

    A keyword whose value is None has its default.
    """

    color_map: str | None
    """A gradient such as "viridis", or a palette such as "tab10". Add "_r" to reverse it."""
    color_range: Sequence[float] | None
    """The values at the two ends of the colour map."""
    color_label: str | None
    """The legend's heading."""
    trails: float | bool | None
    """The seconds of each agent's past that are drawn. True means 5."""
    people: Literal["clothed", "mannequins"] | None
    """What people look like. By default they are mannequins only when they are coloured."""
    model: StrPath | None
    """A glTF, VRM or FBX character that every person is shown as."""
    clips: StrPath | Sequence[StrPath] | None
    """Files that lend that character their clips."""
    wall_height: float | None
    """The height of walls and obstacles, which is 0.9 by default."""
    outline: Literal["wall", "edge"] | None
    """Whether the walkable area's outline is a wall, or only a line on the floor."""
    title: str | None
    """A line of text at the top."""
    legend: bool | None
    """False leaves out the legend."""
    clock: bool | None
    """False leaves out the clock."""
    scale_bar: bool | None
    """False leaves out the scale bar."""
    view: Literal["angled", "above"] | None
    """Where the camera stands."""
    follow: int | str | None
    """The id of an agent that the camera stays close to."""
    bounds: Sequence[float] | None
    """The rectangle to frame, as (min_x, min_y, max_x, max_y)."""
    center: Sequence[float] | None
    """The point in the middle of the picture, as (x, y) or (x, y, z)."""
    span: float | None
    """The distance from the picture's bottom edge to its top."""
    azimuth: float | None
    """The camera's degrees anticlockwise from the south."""
    elevation: float | None
    """The camera's degrees up from the ground."""
    projection: Literal["orthographic", "perspective"] | None
    """Whether far things are smaller."""
    plain: bool | None
    """True leaves out shadows and multisampling, which is faster with no graphics card."""
    detail: float | None
    """The error in pixels that a level of detail may have. With 0, every mesh is drawn in full."""
    adapter: str | int | None
    """The GPU to draw on, by its index or by part of its name."""


def check_keywords(given: Iterable[str], own: Iterable[str]) -> None:
    """Refuses a keyword that is not in `Style`, and suggests the nearest of those and `own`."""
    for name in given:
        if name not in Style.__annotations__:
            nearest = difflib.get_close_matches(name, [*own, *Style.__annotations__], 1)
            advice = f"Did you mean {nearest[0]}=?" if nearest else "See throng_crowd.Style."
            raise TypeError(f"there is no keyword {name}=. {advice}")


def id_text(agent: object) -> str:
    """Writes an id as the reader does, for which 7.0 is 7."""
    if isinstance(agent, float | np.floating) and agent.is_integer():
        return str(int(agent))
    return str(agent)


def native_style(
    geometry: object, keywords: Mapping[str, object]
) -> tuple[_native.Style, list[Path]]:
    """Checks the keywords and loads any model. Returns the style, and the files that it reads."""
    given = {name: value for name, value in keywords.items() if value is not None}
    if given.get("trails") is True or given.get("trails") is np.True_:
        given["trails"] = _DEFAULT_TRAIL_SECONDS
    for name in given.keys() & {"follow", "adapter"}:
        given[name] = id_text(given[name])
    source = geometry_source(geometry)
    if source is not None:
        given["geometry_file" if isinstance(source, Path) else "geometry_wkt"] = source
    models = _model_files(given.pop("model", None), given.pop("clips", ()))
    style = _native.Style(given, models)
    warn(style.warnings)
    files = [*models, *map(Path, style.files)]
    return style, [*files, source] if isinstance(source, Path) else files


def _model_files(model: object, clips: object) -> list[Path]:
    if isinstance(clips, str | bytes | os.PathLike) or not isinstance(clips, Iterable):
        clips = [clips]
    lenders = [as_path("clips", path) for path in clips]
    if model is None and lenders:
        raise ValueError("clips= lends clips to a character. Give that character with model=")
    return [] if model is None else [as_path("model", model), *lenders]
