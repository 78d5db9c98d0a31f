"""A small run that the tests share, and ways to draw it and to measure its pictures."""

import numpy as np

import throng_crowd

RATE = 10
# From above, this camera has 10 pixels to a metre, with (0, 0) at the bottom left.
CAMERA = {"size": (160, 80), "view": "above", "center": (8, 4), "span": 8}
BARE = {"clock": False, "scale_bar": False, "legend": False, "plain": True, "quiet": True}
SMALL = CAMERA | BARE
RED = {"color_map": "Reds", "color_range": (-1000, -999)}
ROOM = "POLYGON ((0 0, 16 0, 16 8, 0 8, 0 0), (7 3, 9 3, 9 5, 7 5, 7 3))"


def positions():
    """For 4 s, id 0 walks east from (2, 2) at 1 m/s, and id 1 west from (14, 6) at 1.5 m/s."""
    time = np.arange(4 * RATE + 1)[:, None, None] / RATE
    return np.array([[2.0, 2.0], [14.0, 6.0]]) + time * np.array([[1.0, 0.0], [-1.5, 0.0]])


def columns():
    """Returns the same run as a table."""
    frame, agent = np.divmod(np.arange(2 * len(positions())), 2)
    x, y = positions().reshape(-1, 2).T
    return {"id": agent, "frame": frame, "x": x, "y": y}


def still(data, geometry=None, **keywords):
    """Returns the pixels of a run at 2 s."""
    return throng_crowd.render(data, geometry, **SMALL | {"rate": RATE, "at": 2} | keywords).pixels


def red_places(pixels):
    """Returns the middle of what is red in the south half and in the north half, in metres."""
    red = pixels[..., 0].astype(int) > pixels[..., 1].astype(int) + 30
    rows, across = np.nonzero(red)
    places = np.column_stack([(across + 0.5) / 10, 8 - (rows + 0.5) / 10])
    halves = [places[places[:, 1] < 4], places[places[:, 1] >= 4]]
    return [half.mean(axis=0) if len(half) else None for half in halves]


def is_near(place, expected):
    return place is not None and np.abs(place - expected).max() < 0.25
