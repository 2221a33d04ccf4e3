"""What is asked about a specimen before it is tracked: its mask, and its pattern's quality."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import ImageLike, as_points
from ._frames import FramesLike, PathLike, as_series, mask_for
from ._options import DeviceOptions, configure, shows_options


def polygon_mask(
    shape: tuple[int, int], polygons: Iterable[ArrayLike] = (), holes: Iterable[ArrayLike] = ()
) -> NDArray[np.bool_]:
    """A mask that is true in and on the polygons, except in and on the holes.

    Args:
        shape: The image's (height, width).
        polygons: Each is an array of corners (x, y), or a circle (x, y, radius). Without any, the
            holes are cut from the whole image.
        holes: The same.
    """
    outlines = [_outline(one, hole=False) for one in polygons]
    outlines += [_outline(one, hole=True) for one in holes]
    return np.asarray(_core.draw_mask(outlines, shape[0], shape[1])).view(np.bool_)


def read_mask(path: PathLike, shape: tuple[int, int]) -> NDArray[np.bool_]:
    """The mask in an image or a table of polygons, for images of shape (height, width)."""
    return np.asarray(_core.read_mask(path, shape[0], shape[1])).view(np.bool_)


def _outline(outline: ArrayLike, hole: bool) -> _core.Outline:
    values = np.asarray(outline, np.float64)
    if values.shape == (3,):
        return _core.Outline(as_points([values[:2]]), values[2], hole)
    return _core.Outline(as_points(values), 0, hole)


class SpeckleOptions(DeviceOptions, total=False):
    subset: int | None
    step: int | None
    window: int
    mask: ImageLike | PathLike | None


@dataclass(frozen=True)
class Speckle:
    """How well a pattern will track.

    Attributes:
        speckle_size: The distance in pixels at which its autocorrelation has fallen to 1/e.
        contrast: Its standard deviation, in grey levels.
        saturated, black: The shares of pixels that are clipped at the highest and lowest value.
        subset, step: Suggested options for `track`.
        displacement_noise, strain_noise: The noise floor with those, as standard deviations in
            pixels and in strain. NaN unless there is a second frame and it is still.
        notes: What could be improved.
    """

    speckle_size: float
    contrast: float
    saturated: float
    black: float
    subset: int
    step: int
    displacement_noise: float
    strain_noise: float
    notes: list[str]


@shows_options(SpeckleOptions, _core.SpeckleOptions())
def speckle(frames: FramesLike, /, **options: Unpack[SpeckleOptions]) -> Speckle:
    """Assess the pattern in one image, and the noise floor if there is a second, still one.

    Args:
        frames: An image of shape (height, width), or frames as for `track`.
        subset, step: Find the noise floor for these instead of the suggested ones.
        window: The strain window, in grid points.
        mask: Shape (height, width), or a file. Only pixels that are non-zero here count.
        device: "auto", "cpu", "cuda" or "cuda:N".
        threads: CPU threads; 0 for all.
    """
    series = as_series([frames] if getattr(frames, "ndim", None) == 2 else frames)
    native = configure(_core.SpeckleOptions(), options, mask=mask_for(series))
    return Speckle(**_core.speckle(series, native))
