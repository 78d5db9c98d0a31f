"""Bad input gets Python's usual exception, with a message that names the way out."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from runs import columns, positions, still

RUN = columns()


@pytest.mark.parametrize(
    ("data", "error", "message"),
    [
        ("absent.csv", FileNotFoundError, "absent.csv"),
        (None, TypeError, "data must be a path.*not NoneType"),
        (np.zeros(5), TypeError, r"shape \(5,\)"),
        (np.zeros((5, 4)), ValueError, "columns="),
        (np.zeros((5, 4, 7)), ValueError, r"\(frames, agents, 2\)"),
        ([np.zeros((2, 2)), np.zeros((3, 2))], ValueError, "same number of agents"),
        (np.full((2, 2, 2), np.nan), ValueError, "no samples"),
        (pd.DataFrame(), ValueError, "no columns"),
        (pd.DataFrame(RUN).iloc[:0], ValueError, "no samples"),
        (pd.DataFrame(RUN).drop(columns="id"), ValueError, "`id`.*columns="),
        (RUN | {"y": RUN["y"][1:]}, ValueError, "one length"),
        (RUN | {"x": RUN["x"] * 1j}, TypeError, "'x' holds complex"),
        ([(1, 0, 2.0, 2.0)], ValueError, "columns="),
        ([(1, 0, 2.0, 2.0), (1, 1)], TypeError, "one length"),
        ({"id": [1], "frame": [0], "pos": [(1, 2, 3, 4)]}, TypeError, "'pos' holds sequences"),
        (positions() * 100, ValueError, 'unit="cm"'),
    ],
)
def test_bad_data_is_refused(data, error, message):
    with pytest.raises(error, match=message):
        still(data)


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"rate": None}, ValueError, "rate=25"),
        ({"rate": "25"}, TypeError, "rate= takes a number"),
        ({"rate": -1}, ValueError, "rate="),
        ({"unit": "yd"}, ValueError, "unit="),
        ({"columns": ["id"] * 5}, ValueError, "names 5 columns"),
        ({"columns": {"a": "id"}}, TypeError, "in order"),
        ({"kinds": {"lkw": "van"}}, ValueError, "kinds=.*truck"),
        ({"kinds": "truck"}, TypeError, "kinds= takes a dict"),
        ({"at": 99}, ValueError, "at=.*from 0 to 4 s"),
        ({"colour": "speed"}, TypeError, "Did you mean color="),
        ({"geometry_file": "x"}, TypeError, "no keyword"),
        ({"color": "sped"}, ValueError, "color=.*speed"),
        ({"color": [1, 2]}, ValueError, "2 values.*82 rows"),
        ({"color_map": "jet"}, ValueError, "color_map=.*viridis"),
        ({"color_range": (2, 1)}, ValueError, "color_range="),
        ({"size": "640x480"}, TypeError, r"size=.*\(1280, 720\)"),
        ({"size": (0, 5)}, ValueError, "size="),
        ({"size": (10**6, 10**6)}, ValueError, "size="),
        ({"view": "top"}, ValueError, '"angled" or "above"'),
        ({"follow": 9}, ValueError, "follow=.*0, 1"),
        ({"adapter": "abacus"}, ValueError, "adapter="),
        ({"model": "absent.glb"}, OSError, "model=.*absent.glb"),
        ({"clips": "walk.glb"}, ValueError, "model="),
        ({"geometry": "absent.wkt"}, FileNotFoundError, "absent.wkt"),
        ({"geometry": "POLYGON ((0 0, 1"}, ValueError, "well-known text"),
        ({"geometry": [(0, 0), (1, np.nan), (3, 3)]}, ValueError, "corner that is NaN"),
        ({"geometry": 5}, TypeError, "geometry=.*not int"),
        ({"out": "run.gif"}, ValueError, r"\.png.*\.mp4"),
        ({"out": ""}, ValueError, "out="),
        ({"out": "absent/run.png"}, FileNotFoundError, "folder does not exist"),
        ({"out": "run.mp4", "fps": 0}, ValueError, "frames a second"),
        ({"out": "run.mp4", "ffmpeg": "./absent"}, OSError, "cannot run ./absent"),
        ({"out": "run.mp4", "progress": False}, TypeError, "quiet=True"),
        ({"seconds": 2}, ValueError, "seconds= applies only to a film"),
    ],
)
def test_a_bad_keyword_is_refused_and_nothing_is_written(
    keywords, error, message, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(error, match=message):
        still(RUN, **keywords)
    assert os.listdir() == []


def test_a_column_that_cannot_colour_says_why():
    with pytest.raises(TypeError, match="'friends' holds values that cannot be categories"):
        still(RUN | {"friends": [set()] * len(RUN["id"])}, color="friends")


def test_an_input_is_never_overwritten(csv):
    path = csv.rename(csv.with_suffix(".png"))
    before = path.read_bytes()
    with pytest.raises(ValueError, match="overwrite"):
        still(path, out=path)
    with pytest.raises(ValueError, match="overwrite"):
        still(RUN, path, out=path)
    assert path.read_bytes() == before


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has nothing but Vulkan")
def test_with_no_driver_the_error_says_what_to_install(csv):
    script = "import sys, throng_crowd; throng_crowd.render(sys.argv[1], rate=10)"
    hidden = dict.fromkeys(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"], str(csv.parent / "none.json"))
    command = [sys.executable, "-c", script, csv]
    result = subprocess.run(command, env=os.environ | hidden, capture_output=True, text=True)
    assert "throng_crowd.GpuError" in result.stderr
    assert "mesa-vulkan-drivers" in result.stderr
