"""SURF on photographs, beside dlib and the recorded times of OpenCV's SURF_CUDA."""

import subprocess
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tiepoint

from .harness import Comparison, Row, UnavailableError, cpu_seconds, expect, wall_seconds
from .sift import castle, gpu_rows, thread_rows

# By the image's height: what SURF_CUDA finds with a threshold of 100 and two layers, and the
# milliseconds that it takes on an H100 without copying them to the host.
KEYPOINTS = {1080: 13_565, 2160: 49_534}
OPENCV_MS = {1080: 1.49, 2160: 4.57}
TARGET_MS = {1080: 0.40, 2160: 1.3}
FEATURE_BYTES = 4 * (6 + 64)


def check(image: NDArray[Any], least: int, features: tiepoint.Features) -> None:
    """There are enough keypoints, and those of a turned corner of the image match them."""
    expect(len(features) >= least, f"there are only {len(features)} keypoints")
    corner = image[-400:, -400:]
    turned = tiepoint.surf(np.rot90(corner), max_features=100, device="cpu")
    m = tiepoint.match(turned, features, device="cpu")
    x, y = image.shape[1] - 1 - m.y1, image.shape[0] - len(corner) + m.x1
    right = np.sum(np.hypot(m.x2 - x, m.y2 - y) < 3)
    expect(right > 0.3 * len(turned), f"only {right} of {len(turned)} keypoints match")


@cache
def dlib_program() -> Path:
    source = Path(__file__).with_name("_dlib_surf.cc")
    program = source.parents[1] / "build/dlib_surf"
    if not program.exists():
        flags = ["-O3", "-march=native", "-DNDEBUG", "-ldlib", "-lblas"]
        command = ["c++", str(source), "-o", str(program), *flags]
        if subprocess.run(command, capture_output=True, check=False).returncode != 0:
            raise UnavailableError(f"{source.name} does not build; it needs libdlib-dev")
    return program


def beside_dlib(image: NDArray[Any]) -> Comparison:
    """Both allocate in every call. Our threshold is set to give as many keypoints as dlib's."""
    grey = b"%d %d\n" % image.shape + image.tobytes()
    answer = subprocess.run([dlib_program()], input=grey, capture_output=True, check=True).stdout
    count, seconds = int(answer.split()[0]), float(answer.split()[1])
    weakest = float(tiepoint.surf(image, hessian_threshold=0, device="cpu").response[count + 1])
    ours = partial(tiepoint.surf, image, hessian_threshold=weakest, device="cpu", threads=1)
    return Comparison(cpu_seconds(ours, partial(check, image, count)), seconds, "dlib")


def on_h100(height: int, place: Any) -> Comparison:
    """With the threshold raised until there are only as many keypoints as the peer had."""
    image, count = castle(height), KEYPOINTS[height]
    weakest = tiepoint.surf(image, layers=2, hessian_threshold=50, device="cuda").response[
        count + 10
    ]
    plan = tiepoint.Surf(device="cuda", layers=2, hessian_threshold=float(weakest))
    seconds = wall_seconds(partial(plan.detect, place(image)), partial(check, image, count))
    return Comparison(seconds, OPENCV_MS[height] / 1e3, "SURF_CUDA", recorded=True)


ROWS = [
    Row("SURF 1080p", "cpu", lambda: beside_dlib(castle(1080)), min_ratio=3),
    Row("SURF 2160p", "cpu", lambda: beside_dlib(castle(2160))),
    Row("SURF 640x480", "cpu", lambda: beside_dlib(castle(1080)[400:880, 600:1240].copy())),
    Row("SURF 512x512 speckle", "cpu", lambda: beside_dlib(tiepoint.synth()[0])),
    *thread_rows("SURF", tiepoint.Surf, check),
    *gpu_rows("SURF", on_h100, TARGET_MS, {h: n * FEATURE_BYTES for h, n in KEYPOINTS.items()}),
]
