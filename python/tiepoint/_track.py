"""Sub-pixel tracking of points, and the correlation surface."""

import threading
import warnings
from dataclasses import dataclass, field
from typing import Any, Literal, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import ImageLike, as_points
from ._frames import FramesLike, PathLike, as_image_or_file, as_series, mask_for, shape_of
from ._options import DeviceOptions, configure, shows_options
from ._results import ResultWithStatus


class TrackOptions(DeviceOptions, total=False):
    method: Literal["affine", "quadratic", "ncc", "cpcorr"]
    subset: int
    step: int
    roi: tuple[float, float, float, float] | None
    points: ArrayLike | None
    search: int | None
    reference: Literal["auto", "first", "previous"]
    decimals: int
    mask: ImageLike | PathLike | None


class Normxcorr2Options(DeviceOptions, total=False):
    mode: Literal["full", "valid"]


@dataclass(repr=False, eq=False)
class _Motion(ResultWithStatus):
    COLUMNS = ("frame", "point", "x", "y", "u", "v", "zncc", "sigma", "status")

    x: NDArray[np.float64]
    y: NDArray[np.float64]
    u: NDArray[np.float32]
    v: NDArray[np.float32]
    zncc: NDArray[np.float32]
    sigma: NDArray[np.float32]
    grid: tuple[int, int] | None
    image_shape: tuple[int, int] = field(repr=False)
    mask: NDArray[Any] | None = field(repr=False)

    @property
    def point(self) -> NDArray[np.intp]:
        """The points' numbers, from 0."""
        return np.arange(len(self.x))


@dataclass(repr=False, eq=False)
class FrameTracks(_Motion):
    """One frame's results: its number, `frame`, and arrays of shape (points,) as in `Tracks`."""

    frame: int


@dataclass(repr=False, eq=False)
class Tracks(_Motion):
    """Where each point went: what lies at (x, y) in frame 0 is found at (x + u, y + v).

    Attributes:
        frame: Shape (frames,). The frames' numbers.
        point, x, y: Shape (points,). Each point's number, column and row.
        u, v: Shape (frames, points). Displacements in pixels; NaN unless the status is "ok".
        zncc: The correlation of the matched subsets, from -1 to 1.
        sigma: The standard uncertainty of u and of v from image noise, in pixels.
        status, ok: Each result's status by name, and whether it is "ok".
        grid: The (rows, columns) to which an axis of points can be reshaped; None for listed ones.
        image_shape, mask: The frames' (height, width), and the mask if one was given.
        source: Each frame's file.
        device: The device that did the work.
    """

    device: str
    source: list[str] = field(repr=False)

    @property
    def frame(self) -> NDArray[np.intp]:
        return np.arange(len(self.u))

    def _column(self, name: str) -> NDArray[Any]:
        return self.frame[:, np.newaxis] if name == "frame" else super()._column(name)


def _native(options: TrackOptions, image: Any) -> tuple[_core.TrackOptions, Any]:
    """The extension's options for frames like this, and their mask as an array."""
    mask = options.get("mask")
    if mask is not None:
        mask = np.array(mask_for(image)(mask))
    return configure(_core.TrackOptions(), {**options, "mask": mask}, points=as_points), mask


def _grid(tracker: _core.Tracker) -> tuple[int, int] | None:
    rows, columns = tracker.grid()
    return (rows, columns) if rows else None


@shows_options(TrackOptions, _core.TrackOptions())
def track(frames: FramesLike, /, **options: Unpack[TrackOptions]) -> Tracks:
    """Track points from the first frame through all the others.

    A frame whose file cannot be read gives a warning, and the status "unreadable".

    Args:
        frames: A path or list of paths as for `open`, a stack of shape (frames, height, width),
            or any iterable of images. Images may have a last axis of colours, and be on a GPU.
        method: "affine" lets a subset move, turn, stretch and shear, "quadratic" also bend, and
            "ncc" only move. "cpcorr" gives the results of MATLAB's DIC scripts.
        subset: The side of the square that is matched around each point, in pixels. Odd, 5 to 255.
        step: The spacing of the grid of points, in pixels.
        roi: The grid's first and last point as (x0, y0, x1, y1). By default it fills the image.
        points: Shape (points, 2). Positions (x, y) to track instead of a grid.
        search: Look only this many pixels each way around the predicted place. By default a point
            that is not near its prediction is looked for across the image.
        reference: Compare frames with the "first" or the "previous"; "auto" takes the first until
            the pattern has degraded. Motion is always reported from the first.
        decimals: "cpcorr" rounds to this many decimals of a pixel.
        mask: Shape (height, width), or the file of an image or of polygons. Only pixels that are
            non-zero here count.
        device: "cpu", "cuda" or "cuda:N". "auto" takes a GPU if the frames are on it or the job
            repays its start-up.
        threads: CPU threads; 0 for all.
    """
    series = as_series(frames)
    native, mask = _native(options, series)
    fields: dict[str, Any] = {"source": [], "mask": mask}
    rows: dict[str, list[Any]] = {name: [] for name in ("u", "v", "zncc", "sigma", "status_code")}

    def keep(tracker: _core.Tracker, frame: _core.Frame) -> None:
        number, *measured = tracker.measured()
        if number == 0:
            x, y = tracker.positions()
            fields.update(x=x.copy(), y=y.copy(), grid=_grid(tracker), device=tracker.device())
            fields["image_shape"] = frame.shape
        for column, values in zip(rows.values(), measured, strict=True):
            column.append(values.copy())
        fields["source"].append(frame.source)
        if frame.error:
            warnings.warn(frame.error, stacklevel=3)

    _core.track(series, native, keep)
    for name in list(rows):
        fields[name] = np.stack(rows.pop(name))
    return Tracks(**fields)


class Tracker:
    """Prepares a reference image once, then follows its points through frames as they arrive.

    The options are those of `track`. Images have the shape (height, width), or a last axis of
    colours, and may be on a GPU. Calls on one tracker take turns; separate trackers run at once.
    """

    @shows_options(TrackOptions, _core.TrackOptions())
    def __init__(self, image: ImageLike | PathLike, /, **options: Unpack[TrackOptions]) -> None:
        native, mask = _native(options, image)
        self._tracker = _core.Tracker(as_image_or_file(image), native)
        self._specimen = shape_of(image), mask
        self._lock = threading.Lock()
        self._grid = _grid(self._tracker)
        # Every frame's results share these.
        self._x, self._y = (values.copy() for values in self._tracker.positions())
        self._x.flags.writeable = self._y.flags.writeable = False

    def track(self, frame: ImageLike | PathLike, *, copy: bool = True) -> FrameTracks:
        """Measure the next frame, starting from the last results.

        The frame's memory may be reused as soon as this returns. With `copy=False` the results
        are read-only views of the tracker's own arrays, which the next call overwrites.
        """
        image = as_image_or_file(frame)
        with self._lock:
            self._tracker.track(image)
            return self._results(copy)

    def skip(self) -> FrameTracks:
        """Count a frame that was lost: every point is "unreadable"."""
        with self._lock:
            self._tracker.skip()
            return self._results(copy=True)

    @property
    def latest(self) -> FrameTracks:
        """The latest results. Those of frame 0 say which points can be tracked at all."""
        with self._lock:
            return self._results(copy=True)

    @property
    def device(self) -> str:
        """The device in use: "cpu" or "cuda:N"."""
        return self._tracker.device()

    def _results(self, copy: bool) -> FrameTracks:
        frame, *measured = self._tracker.measured()
        u, v, zncc, sigma, status = [values.copy() for values in measured] if copy else measured
        columns = status, self._x, self._y, u, v, zncc, sigma
        return FrameTracks(*columns, self._grid, *self._specimen, frame)

    def __repr__(self) -> str:
        return f"Tracker({len(self._x)} points on {self.device})"


@shows_options(Normxcorr2Options, _core.Normxcorr2Options())
def normxcorr2(
    template: ImageLike | PathLike,
    image: ImageLike | PathLike,
    **options: Unpack[Normxcorr2Options],
) -> NDArray[np.float32]:
    """The zero-mean normalised cross-correlation of a template at every place on an image.

    Scores run from -1 to 1. They are 0 where the image is flat under the template, and NaN where
    it holds an invalid pixel.

    Args:
        template: Shape (h, w). It must not be flat, hold NaN or be larger than the image.
        image: Shape (H, W).
        mode: "full" gives the shape (H + h - 1, W + w - 1), indexed by the template's bottom-right
            pixel, with zeros around the image, as in MATLAB. "valid" gives (H - h + 1, W - w + 1),
            indexed by its top-left pixel, as in OpenCV.
        device: "auto", "cpu", "cuda" or "cuda:N".
        threads: CPU threads; 0 for all.
    """
    native = configure(_core.Normxcorr2Options(), options)
    return _core.normxcorr2(as_image_or_file(template), as_image_or_file(image), native)
