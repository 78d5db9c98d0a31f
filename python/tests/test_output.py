"""Stills, films, and what a notebook shows of them."""

import base64
import io
import os
import subprocess
import sys

import imageio_ffmpeg
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from runs import RATE, RED, SMALL, columns, is_near, red_places, still
from throng_crowd import Film, Style, ThrongWarning, render


def film(out, **keywords):
    defaults = {"rate": RATE, "fps": 1, "color": "speed"}
    return render(columns(), out=out, **SMALL | RED | defaults | keywords)


def decode(path):
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-i", path, "-f", "rawvideo", "-pix_fmt", "rgba"]
    raw = subprocess.run([*command, "-"], capture_output=True, check=True).stdout
    return np.frombuffer(raw, np.uint8).reshape(-1, 80, 160, 4)


def test_a_still_is_returned_saved_and_shown(tmp_path, expected):
    picture = render(columns(), rate=RATE, at=2, out=tmp_path / "run.PNG", **SMALL)
    assert (picture.size, picture.time) == ((160, 80), 2)
    assert repr(picture) == "<Picture of 160x80 pixels at 2 s>"
    assert_array_equal(picture, expected)
    assert_array_equal(Image.open(tmp_path / "run.PNG"), expected)
    assert_array_equal(Image.open(io.BytesIO(picture._repr_png_())), expected)
    assert os.listdir(tmp_path) == ["run.PNG"]


def test_assumptions_are_printed_unless_quiet(capsys):
    picture = render(columns(), rate=RATE, **SMALL | {"quiet": False})
    assert "metres" in picture.assumptions[0]
    assert capsys.readouterr() == ("", "\n".join(picture.assumptions) + "\n")
    still(columns())
    assert capsys.readouterr() == ("", "")


# Each of these changes the picture of the shared run, when that is coloured and has walls.
CHANGES = {
    "color_map": "magma",
    "color_range": (0, 9),
    "color_label": "Pace",
    "trails": True,
    "people": "clothed",
    "wall_height": 3,
    "outline": "edge",
    "title": "Hall",
    "legend": False,
    "clock": False,
    "scale_bar": False,
    "view": "above",
    "follow": np.int64(1),
    "bounds": np.array([-20, -20, 20, 20]),
    "center": (1, 1),
    "span": 30,
    "azimuth": 90,
    "elevation": 20,
    "projection": "perspective",
    "plain": False,
    "detail": 50,
}


def test_each_keyword_of_style_changes_the_picture():
    def draw(**style):
        walls = "POLYGON ((0 0, 16 0, 16 8, 8 7, 0 8, 0 0))"
        base = {"rate": RATE, "at": 2, "size": (320, 180), "color": "speed", "plain": True}
        return render(columns(), walls, **base | style).pixels

    assert Style.__annotations__.keys() - CHANGES.keys() == {"model", "clips", "adapter"}
    usual = draw()
    assert_array_equal(draw(**dict.fromkeys(Style.__annotations__.keys() - {"plain"})), usual)
    assert [name for name, value in CHANGES.items() if (draw(**{name: value}) == usual).all()] == []


def test_a_film_shows_each_moment_in_turn(tmp_path):
    reports = []
    written = film(tmp_path / "run.mp4", progress=lambda *report: reports.append(report))
    assert (written.path, written.frames) == (tmp_path / "run.mp4", 5)
    assert reports == [(frames, 5) for frames in range(6)]
    frames = decode(written)
    assert len(frames) == 5
    for second, frame in enumerate(frames):
        assert is_near(red_places(frame)[0], (2 + second, 2))
    assert base64.b64encode(written.path.read_bytes()).decode() in written._repr_html_()


def test_a_folder_gets_the_part_that_was_asked_for_as_pngs(tmp_path):
    written = film(tmp_path / "frames", at=1, seconds=2, speed=2, fps=2)
    assert sorted(os.listdir(written)) == ["000000.png", "000001.png"]
    assert is_near(red_places(np.array(Image.open(written.path / "000001.png")))[0], (4, 2))
    assert written._repr_html_() is None


def test_a_notebook_does_not_store_a_large_film(tmp_path):
    with open(tmp_path / "long.mp4", "wb") as file:
        file.truncate(30_000_000)
    assert Film(tmp_path / "long.mp4", 1)._repr_html_() is None


def test_imageios_ffmpeg_stands_in_for_the_systems(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert len(decode(film(tmp_path / "run.mp4"))) == 5


def test_with_no_ffmpeg_a_film_becomes_pngs_with_a_warning(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.warns(ThrongWarning, match="pip install imageio-ffmpeg"):
        written = film(tmp_path / "run.mp4")
    assert (written.path, len(os.listdir(written))) == (tmp_path / "run-frames", 5)


def test_a_terminal_gets_a_progress_bar(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    film(tmp_path / "frames", quiet=False)
    assert capsys.readouterr().err.split("\r")[-1].strip() == f"[{'#' * 24}] 5/5 frames"


def test_an_exception_from_progress_cancels_and_keeps_the_older_film(tmp_path):
    (tmp_path / "run.mp4").write_text("older")
    with pytest.raises(ZeroDivisionError):
        film(tmp_path / "run.mp4", progress=lambda frames, _: 1 / (frames - 2))
    assert os.listdir(tmp_path) == ["run.mp4"]
    assert (tmp_path / "run.mp4").read_text() == "older"
