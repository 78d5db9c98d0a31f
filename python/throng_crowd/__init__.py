"""Turns pedestrian and traffic trajectories into pictures and films of walking people.

`render` shows a recorded run, and `Live` shows a model while it runs. Neither needs a display.
"""

from ._film import Film
from ._live import Live
from ._messages import ThrongWarning
from ._native import VERSION, GpuError
from ._picture import Picture
from ._render import render
from ._style import Style

__all__ = ["Film", "GpuError", "Live", "Picture", "Style", "ThrongWarning", "render"]
__version__: str = VERSION
