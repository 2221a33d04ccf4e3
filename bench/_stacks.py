"""Six stacks with known rigid motion, cut from one photograph. The tests use them too."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

SIDE = 512
FRAMES = 13


@dataclass(frozen=True)
class Case:
    """The largest shift and turn, in pixels and degrees, and what spoils the frames."""

    shift: float = 8
    turn: float = 2
    noise: float = 5
    hot_pixels: int = 0
    fixed_rows: int = 0


CASES = {
    "shift": Case(turn=0),
    "rigid": Case(),
    "noisy": Case(noise=40),
    "large": Case(shift=25, turn=15),
    "hot": Case(hot_pixels=10),
    "fixed": Case(fixed_rows=160),
}


def rigid(u: float, v: float, degrees: float, centre: tuple[float, float]) -> NDArray[Any]:
    """A turn about the centre, and then a shift."""
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix = np.array([[c, -s, 0], [s, c, 0], [0, 0, 1]])
    matrix[:2, 2] = centre - matrix[:2, :2] @ centre + (u, v)
    return matrix


@cache
def _photograph(data: Path) -> NDArray[Any]:
    with Image.open(data / "features/oxford_boat/img1.png") as image:
        return np.asarray(image, np.float64)


@cache
def _clean(data: Path, shift: float, turn: float) -> tuple[NDArray[Any], NDArray[Any]]:
    """Frames by quintic splines, which is not how tiepoint interpolates, and their transforms."""
    spline = ndimage.spline_filter(_photograph(data), 5, mode="mirror")
    corner = (np.array(spline.shape) - SIDE) // 2
    motions = np.random.default_rng(0).uniform(-1, 1, (FRAMES, 3)) * (shift, shift, turn)
    motions[0] = 0
    truth = np.array([rigid(u, v, degrees, (255.5, 255.5)) for u, v, degrees in motions])
    options = {"output_shape": (SIDE, SIDE), "order": 5, "mode": "mirror", "prefilter": False}
    frames = [
        ndimage.affine_transform(spline, back[1::-1, 1::-1], back[1::-1, 2] + corner, **options)
        for back in np.linalg.inv(truth)
    ]
    return np.array(frames), truth


def stack(data: Path, name: str, seed: int = 0) -> tuple[NDArray[Any], NDArray[Any]]:
    """A case's frames and their true transforms. The seed is that of the noise."""
    case = CASES[name]
    clean, truth = _clean(data, case.shift, case.turn)
    random = np.random.default_rng(seed)
    frames = clean.astype(np.float32)
    frames[:, SIDE - case.fixed_rows :] = _photograph(data)[: case.fixed_rows, :SIDE]
    frames += case.noise * random.standard_normal(frames.shape, np.float32)
    for frame in frames:
        frame.flat[random.choice(frame.size, case.hot_pixels)] = 20000
    return frames, truth


def errors(found: Any, truth: Any, shape: tuple[int, ...] = (SIDE, SIDE)) -> NDArray[Any]:
    """Each transform's root mean square error on a 9 x 9 grid from corner to corner, in pixels."""
    x, y = np.meshgrid(np.linspace(0, shape[1] - 1, 9), np.linspace(0, shape[0] - 1, 9))
    gaps = (np.asarray(found) - truth)[..., :2, :] @ np.array([x.ravel(), y.ravel(), np.ones(81)])
    return np.asarray(np.sqrt((gaps**2).sum(axis=-2).mean(axis=-1)))
