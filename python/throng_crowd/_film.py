"""What a film is asked to be, which ffmpeg encodes it, and what was written."""

import base64
import importlib
import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ._arguments import StrPath, as_number
from ._messages import warn

_VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv")
# A notebook stores what it shows, so a larger film is only named.
_MOST_EMBEDDED_BYTES = 20_000_000


@dataclass(frozen=True)
class Film:
    """A film that was written. It can be used as a path, and a notebook plays a small MP4."""

    path: Path
    """The video file, or the folder of numbered PNGs."""
    frames: int
    """How many frames it has."""
    assumptions: tuple[str, ...] = field(default=(), repr=False)
    """What was taken for granted, as whole sentences."""

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def _repr_html_(self) -> str | None:
        if self.path.suffix.lower() != ".mp4" or not self.path.is_file():
            return None
        if self.path.stat().st_size > _MOST_EMBEDDED_BYTES:
            return None
        source = "data:video/mp4;base64," + base64.b64encode(self.path.read_bytes()).decode()
        return f'<video controls loop style="max-width: 100%" src="{source}"></video>'


class FilmRequest:
    """The checked keywords of a film. The native module reads these attributes."""

    def __init__(
        self,
        path: Path,
        *,
        start: float | None,
        fps: float | None,
        speed: float | None,
        seconds: float | None,
        ffmpeg: StrPath | None,
    ) -> None:
        self.path = path
        self.start = start
        self.fps = as_number("fps", fps)
        self.speed = as_number("speed", speed)
        self.seconds = as_number("seconds", seconds)
        if not isinstance(ffmpeg, str | os.PathLike | None):
            raise TypeError(f"ffmpeg= takes a program's name or path, not {ffmpeg!r:.80}")
        self.ffmpeg = _packaged_ffmpeg() if ffmpeg is None else os.path.expanduser(ffmpeg)


def is_film(out: Path) -> bool:
    """Returns whether a path names a video or a folder of frames."""
    return out.suffix.lower() in (*_VIDEO_SUFFIXES, "") or out.is_dir()


def refuse_film_keywords(**keywords: object) -> None:
    """Refuses the first of a film's keywords that was given, when no film is asked for."""
    for name, value in keywords.items():
        if value is not None:
            raise ValueError(f'{name}= applies only to a film. Ask for one, as in out="run.mp4"')


def finished_film(written: tuple[Path, int, bool], assumptions: Iterable[str]) -> Film:
    """Describes what the native module wrote, with a warning if it is not the video asked for."""
    path, frames, lacks_ffmpeg = written
    if lacks_ffmpeg:
        advice = "For a video, install ffmpeg or run `pip install imageio-ffmpeg`."
        warn([f"There is no ffmpeg, so the frames are numbered PNGs in {path}. {advice}"])
    return Film(Path(path), frames, tuple(assumptions))


def _packaged_ffmpeg() -> str | None:
    """Returns the program that imageio-ffmpeg brings, if the PATH has none."""
    if shutil.which("ffmpeg"):
        return None
    try:
        return str(importlib.import_module("imageio_ffmpeg").get_ffmpeg_exe())
    except (ImportError, RuntimeError):
        return None
