"""Every form of the same run gives the same picture."""

import enum
import sys

import numpy as np
import pandas as pd
import pedpy
import polars as pl
import pytest
import shapely
from numpy.testing import assert_array_equal

from runs import RATE, RED, ROOM, SMALL, columns, is_near, positions, red_places, still
from throng_crowd import Live, ThrongWarning, render

RUN = columns()
KEYS = {"id": RUN["id"], "frame": RUN["frame"]}
PLACES = {"id": RUN["id"], "x": RUN["x"], "y": RUN["y"]}
POINTS = positions().reshape(-1, 2)
ROWS = np.column_stack(list(RUN.values()))
ELAPSED = (RUN["frame"] * 100).astype("timedelta64[ms]")
DATES = np.datetime64("1970-01-01") + ELAPSED
NAMES = {"columns": ["id", "frame", "x", "y"]}
ODD_COLUMNS = {
    "nothing": pl.lit(None),
    "no_text": pl.lit(None, pl.String),
    "no_friends": pl.lit([], pl.List(pl.Int64)),
    "record": pl.struct("x", note=pl.lit("a")),
    "raw": pl.lit(b"\xff"),
    "hour": pl.time(12),
    "price": pl.col("x").cast(pl.Decimal(10, 2)),
    "is_first": pl.when(pl.col("id") == 0).then(True),
    "wide": pl.col("id").cast(pl.Int128),
}
ODD_OBJECTS = {
    name: pair * len(positions())
    for name, pair in {
        "goal": [shapely.Point(), shapely.Point(1, 1)],
        "mixed": [shapely.Point(1, 1), "exit"],
        "huge": [10**400, 0.5],
        "file": ["caf\udce9", "bar"],
        "cell": [{}, {}],
    }.items()
}


def like_mesa():
    index = pd.MultiIndex.from_arrays([RUN["frame"], RUN["id"]], names=["Step", "AgentID"])
    return pd.DataFrame({"pos": list(map(tuple, POINTS)), "memory": [{}] * len(POINTS)}, index)


FORMS = {
    "pandas": lambda: (pd.DataFrame(RUN), {}),
    "pandas, shuffled": lambda: (pd.DataFrame(RUN).sample(frac=1, random_state=1), {}),
    "pandas, nullable": lambda: (pd.DataFrame(RUN).convert_dtypes(), {}),
    "pandas, objects": lambda: (pd.DataFrame(RUN).astype(object), {}),
    "pandas, categorical ids": lambda: (pd.DataFrame(RUN).astype({"id": "category"}), {}),
    "pandas, unnamed": lambda: (pd.DataFrame(ROWS), NAMES),
    "pandas, durations": lambda: (pd.DataFrame(PLACES | {"time": ELAPSED}), {"rate": None}),
    "pandas, points": lambda: (pd.DataFrame(KEYS | {"geometry": shapely.points(POINTS)}), {}),
    "odd objects": lambda: (RUN | ODD_OBJECTS, {}),
    "Mesa": lambda: (like_mesa(), {}),
    "Polars": lambda: (pl.DataFrame(RUN), {}),
    "Polars, lazy": lambda: (pl.LazyFrame(RUN), {}),
    "Polars, durations": lambda: (pl.DataFrame(PLACES | {"time": ELAPSED}), {"rate": None}),
    "Polars, lists": lambda: (pl.DataFrame(KEYS | {"pos": POINTS.tolist()}), {}),
    "Polars, arrays": lambda: (pl.DataFrame(KEYS | {"pos": POINTS}), {}),
    "Polars, structs": lambda: (pl.DataFrame(RUN).select(*KEYS, pos=pl.struct("x", "y")), {}),
    "Polars, y first": lambda: (pl.DataFrame(RUN).select(*KEYS, pos=pl.struct("y", "x")), {}),
    "Polars, odd columns": lambda: (pl.DataFrame(RUN).with_columns(**ODD_COLUMNS), {}),
    "PedPy": lambda: (pedpy.TrajectoryData(pd.DataFrame(RUN), RATE), {"rate": None}),
    "lists": lambda: ({name: values.tolist() for name, values in RUN.items()}, {}),
    "lists of durations": lambda: (PLACES | {"time": list(ELAPSED)}, {"rate": None}),
    "lists of dates": lambda: (PLACES | {"time": DATES.tolist()}, {"rate": None}),
    "a list of dicts": lambda: (pd.DataFrame(RUN).to_dict("records"), {}),
    "a list of named tuples": lambda: (list(pd.DataFrame(RUN).itertuples(index=False)), {}),
    "a list of rows": lambda: (ROWS.tolist(), NAMES),
    "a list of rows with pairs": lambda: (
        list(zip(*KEYS.values(), POINTS, strict=True)),
        {"columns": "id,frame,pos"},
    ),
    "records": lambda: (np.rec.fromarrays(list(RUN.values()), names=list(RUN)), {}),
    "rows": lambda: (ROWS, NAMES),
    "rows, big-endian": lambda: (ROWS.astype(">f8"), NAMES),
    "rows, one skipped": lambda: (ROWS[:, [2, 0, 1, 2, 3]], {"columns": "-,id,frame,x,y"}),
    "frames": lambda: (positions(), {}),
    "a list of frames": lambda: (list(positions()), {}),
}


def test_people_stand_where_the_data_says():
    south, north = red_places(still(RUN, color="speed", **RED))
    assert is_near(south, (4, 2))
    assert is_near(north, (11, 6))


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_picture(form, expected):
    data, keywords = FORMS[form]()
    assert_array_equal(still(data, **keywords), expected)


def test_a_file_gives_the_same_picture(csv, expected):
    assert_array_equal(still(csv), expected)
    assert_array_equal(still(str(csv)), expected)


def test_a_unit_scales_positions():
    pixels = still(positions() * 100, unit="cm", color="speed", **RED)
    assert is_near(red_places(pixels)[0], (4, 2))


@pytest.mark.parametrize("library", [pd, pl])
def test_dates_count_seconds_from_1970(library):
    frame = library.DataFrame(PLACES | {"time": np.datetime64("1970-01-02") + ELAPSED})
    if library is pd:
        frame["time"] = frame["time"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    pixels = still(frame, rate=None, at=86_402, color="speed", **RED)
    assert is_near(red_places(pixels)[0], (4, 2))


@pytest.mark.parametrize(
    "at",
    [
        np.timedelta64(2 * 10**9, "ns"),
        pd.Timedelta("2s"),
        np.datetime64("1970-01-01T00:00:02"),
        pd.Timestamp("1970-01-01 09:00:02+09:00"),
    ],
)
def test_a_time_may_be_a_date_or_a_duration(at, expected):
    assert_array_equal(still(RUN, at=at), expected)


def test_a_single_value_stands_for_every_row(expected):
    assert_array_equal(still(RUN | {"type": "car"}), still(RUN | {"type": ["car"] * len(POINTS)}))
    assert (still(RUN | {"type": "car"}) != expected).any()


def test_a_series_of_colours_is_matched_to_the_rows_by_its_index():
    frame = pd.DataFrame(RUN)
    shuffled = frame.sample(frac=1, random_state=1)
    assert_array_equal(still(shuffled, color=frame["x"]), still(frame, color=RUN["x"]))


def test_an_agent_at_nan_is_absent():
    frames = positions()
    frames[10:, 1] = np.nan
    for data in [frames, np.ma.MaskedArray(positions(), np.isnan(frames))]:
        south, north = red_places(still(data, color="speed", **RED))
        assert is_near(south, (4, 2))
        assert north is None


def test_rows_with_no_position_are_dropped_with_a_warning_at_the_callers_line(expected):
    frame = like_mesa()
    frame.iloc[-1, 0] = None
    with pytest.warns(ThrongWarning, match="Dropped 1 row") as caught:
        picture = render(frame, rate=RATE, at=2, **SMALL)
    assert caught[0].filename == __file__
    assert_array_equal(picture.pixels, expected)


def test_a_rate_wins_over_pedpys_with_a_warning():
    with pytest.warns(ThrongWarning, match="says 5 frames a second"):
        pixels = still(pedpy.TrajectoryData(pd.DataFrame(RUN), 5), color="speed", **RED)
    assert is_near(red_places(pixels)[0], (4, 2))


def test_colours_come_from_a_column_or_from_an_array():
    shown = {"legend": True, "size": (320, 160)}
    groups = np.where(RUN["id"] == 0, "Calm", None)
    by_name = still(RUN | {"mood": groups}, color="mood", **shown)
    assert (by_name != still(RUN | {"mood": groups[::-1]}, color="mood", **shown)).any()

    calm = enum.IntEnum("Mood", "Calm").Calm
    for data, color in [
        (pd.DataFrame(RUN | {"mood": groups}), "mood"),
        (pd.DataFrame(RUN | {"mood": pd.Categorical(groups)}), "mood"),
        (pl.DataFrame(RUN | {"mood": groups.tolist()}), "mood"),
        (RUN | {"mood": [calm, None] * len(positions())}, "mood"),
        (RUN, pd.Series(groups, name="mood")),
    ]:
        assert_array_equal(still(data, color=color, **shown), by_name)
    for color in [["Calm", None], groups.reshape(-1, 2)]:
        assert_array_equal(still(positions(), color=color, color_label="mood", **shown), by_name)


def test_each_form_of_geometry_gives_the_same_walls(tmp_path, expected):
    walls = still(RUN, ROOM)
    assert (walls[35:45, 75:85] != expected[35:45, 75:85]).any(axis=2).all()

    room = shapely.from_wkt(ROOM)
    (tmp_path / "room.wkt").write_text(ROOM)
    forms = [room, [room], shapely.MultiPolygon([room]), pedpy.WalkableArea(room)]
    for geometry in [*forms, tmp_path / "room.wkt", str(tmp_path / "room.wkt")]:
        assert_array_equal(still(RUN, geometry), walls)


def test_kinds_say_what_a_type_stands_for(expected):
    cars = still(RUN | {"type": ["car"] * len(POINTS)})
    assert (cars != expected).any()
    assert_array_equal(still(RUN | {"type": [3] * len(POINTS)}, kinds={3: "car"}), cars)


def test_corners_make_a_polygon():
    corners = [(0, 0), (16, 0), (16, 8), (9, 8), (9, 4), (0, 4)]
    assert_array_equal(still(RUN, np.array(corners)), still(RUN, shapely.Polygon(corners)))


def lines_run(work):
    """Counts the lines of Python that `work` runs, in this package and in any other."""
    lines = 0

    def trace(frame, event, argument):
        nonlocal lines
        lines += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(before)
    return lines


@pytest.mark.parametrize("form", ["dict", "rows", "pandas", "Polars", "live"])
def test_no_python_runs_for_each_agent(form):
    def lines_for(agents):
        ids = [f"p{n}" for n in range(agents)]
        points = [(100.0 + n % 50, 100.0 + n // 50) for n in range(agents)]
        table = {"id": ids, "time": [2.0] * agents, "pos": points, "group": ids}
        if form == "live":
            with Live(rate=1, **SMALL) as live:
                return lines_run(lambda: live.push(points, ids=ids, color=ids))
        forms = {"dict": dict, "pandas": pd.DataFrame, "Polars": pl.DataFrame}
        data = pl.DataFrame(table).to_dicts() if form == "rows" else forms[form](table)
        return lines_run(lambda: still(data, rate=None))

    few = lines_for(2)
    assert lines_for(2000) < few + 500
