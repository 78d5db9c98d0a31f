"""Which column is the position, and on which axes GeoPandas's shapes are."""

import re
from pathlib import Path

import geopandas as gpd
import pytest
import shapely
from numpy.testing import assert_array_equal

from runs import RED, ROOM, columns, is_near, positions, red_places, still
from throng_crowd import ThrongWarning, _positions

RUN = columns()
KEYS = {"id": RUN["id"], "frame": RUN["frame"]}
POINTS = positions().reshape(-1, 2)
UTM = 32632
UTM_CORNER = (500_000, 5_600_000)


def test_the_names_of_positions_are_the_readers():
    source = (Path(__file__).parents[2] / "trajectories/reader/src/layout.rs").read_text()
    for name in ["PAIR", "PLANAR", "GEOGRAPHIC"]:
        words = re.search(rf'const {name}: &str =\s*"([^"]*)"', source)[1].replace("\\", "")
        assert getattr(_positions, name).split() == words.split()


@pytest.mark.parametrize(
    "places",
    [
        {"location": POINTS + 3, "pos_x": RUN["x"], "pos_y": RUN["y"]},
        {"cell": POINTS + 3, "pos": POINTS},
        {"start": POINTS + 3, "location": "hall", "cell": POINTS},
    ],
)
def test_the_best_name_holds_the_position(places, expected):
    assert_array_equal(still(KEYS | places), expected)


@pytest.mark.parametrize("name", ["Position [cm]", "pos_cm"])
def test_points_keep_the_unit_in_their_name(name):
    pixels = still(KEYS | {name: POINTS * 100}, color="speed", **RED)
    assert is_near(red_places(pixels)[0], (4, 2))


def test_a_geopandas_frames_own_points_are_the_position(expected):
    frame = gpd.GeoDataFrame(RUN | {"x": RUN["x"] + 3}, geometry=shapely.points(POINTS))
    assert_array_equal(still(frame.rename_geometry("geom")), expected)


def on_a_map():
    """Returns the shared run and its room in Germany."""
    frame = gpd.GeoDataFrame(KEYS, geometry=shapely.points(POINTS + UTM_CORNER), crs=UTM)
    return frame, gpd.GeoSeries.from_wkt([ROOM, None], crs=UTM).translate(*UTM_CORNER)


@pytest.mark.parametrize("crs", [UTM, 4326, "+proj=utm +zone=32 +datum=WGS84 +units=ft"])
def test_geometry_takes_the_datas_reference_system(crs):
    frame, room = on_a_map()
    style = {"center": None, "span": 8, "color": "speed", **RED}
    wanted = still(frame, room, **style)
    pixels = still(frame.to_crs(crs), gpd.GeoDataFrame(geometry=room.to_crs(3857)), **style)
    for place, wanted_place in zip(red_places(pixels), red_places(wanted), strict=True):
        assert is_near(place, wanted_place)
    assert (pixels != wanted).any(axis=2).mean() < 0.05


def test_a_dict_keeps_the_reference_system_of_its_points():
    frame = on_a_map()[0].to_crs(4326)
    assert_array_equal(
        still(KEYS | {"pos": frame.geometry}, center=None), still(frame, center=None)
    )


def test_web_mercator_warns_that_its_metres_are_not_true():
    with pytest.warns(ThrongWarning, match="estimate_utm_crs"):
        still(on_a_map()[0].to_crs(3857), center=None)
