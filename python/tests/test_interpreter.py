"""Other threads run during a call, Ctrl-C ends it, and the stub is true."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy.testing import assert_array_equal

from runs import SMALL, columns, still
from throng_crowd import Live, render

# A film of this run has 600,001 frames, so it never ends by itself within a test.
ENDLESS = {"id": [0, 0], "time": [0, 20_000], "x": [0, 9], "y": [0, 0]}


def interrupt_after_the_first_frame(folder):
    """Sends Ctrl-C from a thread of Python, which can run only if the GIL is released."""

    def wait_and_interrupt():
        while not (folder / "000001.png").exists():
            time.sleep(0.01)
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=wait_and_interrupt, daemon=True).start()


@pytest.fixture(autouse=True)
def _usual_handler():
    # A process that a shell starts in the background ignores Ctrl-C.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_another_thread_runs_and_interrupts_a_film(tmp_path):
    interrupt_after_the_first_frame(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        render(ENDLESS, out=tmp_path, **SMALL)
    assert len(os.listdir(tmp_path)) < 600_001


def test_another_thread_runs_and_interrupts_a_live_tick(tmp_path):
    interrupt_after_the_first_frame(tmp_path)
    with pytest.raises(KeyboardInterrupt), Live(out=tmp_path, **SMALL) as live:
        live.push([(0, 0)], time=0)
        live.push([(9, 0)], time=20_000)
    assert len(os.listdir(tmp_path)) < 600_001


@pytest.mark.skipif(os.name != "posix", reason="it needs process groups")
def test_ctrl_c_that_also_ends_ffmpeg_is_an_interrupt_and_leaves_no_file(tmp_path):
    script = f"""
import signal, throng_crowd
signal.signal(signal.SIGINT, signal.default_int_handler)
def report(frames, total):
    if frames == 2:
        print(flush=True)
throng_crowd.render({ENDLESS}, out="run.mp4", progress=report, **{SMALL})
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as child:
        child.stdout.readline()
        os.killpg(child.pid, signal.SIGINT)
        errors = child.communicate()[1]
    assert errors.splitlines()[-1] == "KeyboardInterrupt"
    assert "OSError" not in errors
    assert os.listdir(tmp_path) == []


def test_threads_draw_at_once(expected):
    with ThreadPoolExecutor(3) as pool:
        for pixels in pool.map(still, [columns()] * 3):
            assert_array_equal(pixels, expected)


def test_importing_needs_no_optional_library():
    script = "import sys, throng_crowd; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "throng_crowd._native" in loaded
    assert not {"pandas", "polars", "shapely", "pedpy", "imageio_ffmpeg"} & set(loaded)


def test_the_stub_matches_the_native_module(tmp_path):
    command = [sys.executable, "-m", "mypy.stubtest", "throng_crowd._native"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
