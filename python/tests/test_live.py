"""The stepwise form."""

import os

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from runs import RATE, RED, SMALL, is_near, positions, red_places
from throng_crowd import Live, ThrongWarning


def test_a_film_has_frames_between_the_ticks(tmp_path):
    with Live(out=tmp_path / "frames", rate=0.5, fps=1, color="speed", **SMALL | RED) as live:
        for tick in positions()[:: 2 * RATE]:
            live.push(tick)
        assert live.film is None
    assert live.film.frames == 5
    assert live.close() is live.film
    for second in range(5):
        south, north = red_places(np.array(Image.open(live.film.path / f"{second:06}.png")))
        assert is_near(south, (2 + second, 2))
        assert is_near(north, (14 - 1.5 * second, 6))


@pytest.mark.parametrize("ids", [[-3, 2**40], [3.0, 4.0], ["a", "b"], ["7", "07"]])
def test_ids_tell_agents_apart_in_any_order(ids, tmp_path):
    with Live(out=tmp_path / "frames", fps=1, color="speed", **SMALL | RED) as live:
        live.push(positions()[0], ids=ids, time=0)
        live.push(positions()[2 * RATE, ::-1], ids=ids[::-1], time=2)
    south, north = red_places(np.array(Image.open(live.film.path / "000001.png")))
    assert is_near(south, (3, 2))
    assert is_near(north, (12.5, 6))


def test_agents_come_and_go():
    with Live(rate=RATE, **SMALL | RED) as live:
        live.push([], color=[], time=7)
        live.push([(2, 2), (14, 6)], color=[1, 2])
        live.push(pd.Series([None, (14, 6)]), color=[1, 2], heights=[1.6, None])
        picture = live.picture()
    assert picture.time == pytest.approx(7.2)
    assert red_places(picture.pixels)[0] is None
    assert is_near(red_places(picture.pixels)[1], (14, 6))


def test_an_id_is_the_same_beside_numbers_and_beside_texts(tmp_path):
    with Live(out=tmp_path / "frames", fps=1, color="speed", **SMALL | RED) as live:
        live.push([(2, 2)], ids=[-7], time=0)
        live.push([(4, 2), (14, 6)], ids=[-7, "guide"], time=2)
    assert is_near(red_places(np.array(Image.open(live.film.path / "000001.png")))[0], (3, 2))


def test_a_tick_may_come_from_a_dict_or_a_frame_or_have_nobody():
    agents = {"a": (2, 2), "b": (14, 6)}
    with Live(rate=RATE, color="speed", **SMALL | RED) as live:
        live.push(agents.values(), ids=agents.keys(), heights=1.6)
        assert is_near(red_places(live.picture().pixels)[1], (14, 6))
        live.push(pd.DataFrame({"x": [3, None], "y": [2, None]}, dtype="Int64"))
        south, north = red_places(live.picture().pixels)
        assert is_near(south, (3, 2))
        assert north is None
        live.push([None, None], ids=["a", "b"])
        assert red_places(live.picture().pixels) == [None, None]


@pytest.mark.parametrize("color", [["ill", "well"], [1.0, 2.0]])
def test_every_colour_of_a_tick_may_be_missing(color):
    def last_picture(*ticks):
        with Live(rate=1, **SMALL) as live:
            for values in ticks:
                live.push([(2, 2), (14, 6)], color=values)
            return live.picture().pixels

    coloured = last_picture(color, color)
    assert (last_picture(color, [None, None]) != coloured).any()
    assert_array_equal(last_picture([None, None], color), coloured)


def test_a_film_that_is_never_closed_warns(tmp_path):
    live = Live(out=tmp_path / "run.mp4", rate=1, **SMALL)
    live.push([(2, 2)])
    with pytest.warns(ThrongWarning, match=r"run.mp4 was not finished.*close\(\)"):
        del live
    assert os.listdir(tmp_path) == []


def test_a_category_keeps_its_colour():
    def last_picture(*ticks):
        with Live(rate=1, **SMALL) as live:
            for color in ticks:
                live.push([(2, 2), (14, 6)], color=color)
            return live.picture().pixels

    kept = last_picture(["ill", "well"], ["well", "well"])
    assert_array_equal(kept[:40], last_picture(["ill", "well"], ["ill", "well"])[:40])
    assert (kept[40:] != last_picture(["ill", "well"], ["ill", "well"])[40:]).any()


@pytest.mark.parametrize("agent", ["walker", -5])
def test_the_camera_follows_an_id_of_either_kind(agent):
    style = SMALL | RED | {"center": None, "span": 8}
    with Live(rate=1, color="speed", follow=agent, **style) as live:
        live.push([(50, 50), (100, 100)], ids=[agent * 2, agent])
        places = [place for place in red_places(live.picture().pixels) if place is not None]
    assert places
    assert all(np.abs(place - (8, 4)).max() < 0.5 for place in places)


def test_following_an_id_that_never_comes_warns():
    with pytest.warns(ThrongWarning, match="the id 9"), Live(rate=1, follow=9, **SMALL) as live:
        live.push([(2, 2)])


def test_an_exception_drops_the_film(tmp_path):
    (tmp_path / "run.mp4").write_text("older")
    with pytest.raises(KeyError), Live(out=tmp_path / "run.mp4", rate=1, **SMALL) as live:
        live.push([(2, 2)])
        raise KeyError
    assert os.listdir(tmp_path) == ["run.mp4"]
    assert (tmp_path / "run.mp4").read_text() == "older"
    with pytest.raises(ValueError, match="closed"):
        live.push([(2, 2)])


def test_a_refused_tick_names_its_fault_and_changes_nothing():
    two = [(2, 2), (14, 6)]
    with Live(rate=RATE, **SMALL) as live:
        with pytest.raises(ValueError, match="nothing to draw"):
            live.picture()
        live.push(two)
        for error, message, points, keywords in [
            (ValueError, r"\(agents, 2\), not \(2, 3\)", np.zeros((2, 3)), {}),
            (TypeError, r"\(agents, 2\)", "here", {}),
            (ValueError, "ids= has 1 values", two, {"ids": [1]}),
            (ValueError, "id 1 twice", two, {"ids": [1, 1]}),
            (ValueError, "'a' twice", two, {"ids": ["a", "a"]}),
            (ValueError, "not 0.5", two, {"ids": [0.5, 1]}),
            (ValueError, "needs an id", two, {"ids": ["a", None]}),
            (ValueError, "color= has 3 values", two, {"color": [1, 2, 3]}),
            (TypeError, "heights=", two, {"heights": ["tall", "short"]}),
            (ValueError, "nobody is 180 m tall", two, {"heights": [170, 180]}),
            (ValueError, "Times must rise", two, {"time": 0}),
            (ValueError, "too far", [(np.inf, 0)], {}),
        ]:
            with pytest.raises(error, match=message):
                live.push(points, **keywords)
        live.push(two)
        assert live.picture().time == 0.1


def test_a_run_that_cannot_be_timed_or_written_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"time=.*rate="):
        Live(**SMALL).push([(2, 2)])
    with pytest.raises(ValueError, match="rate="):
        Live(rate=0)
    with pytest.raises(TypeError, match=r"unit= applies only to render"):
        Live(unit="cm")
    with pytest.raises(ValueError, match=r"picture\(\)"):
        Live(out=tmp_path / "run.png")
