"""Matching features, and fitting a transform to pairs of points."""

import os
import threading
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import ImageLike, as_image, as_points, is_on_gpu
from ._errors import InputError
from ._features import Detector, Features, Path, as_features
from ._options import DeviceOptions, configure, shows_options
from ._results import Result, ResultWithStatus
from ._sift import sift
from ._surf import surf

Model: TypeAlias = Literal["translation", "rigid", "similarity", "affine", "homography"]


class _SearchOptions(DeviceOptions, total=False):
    threshold: float
    max_iterations: int
    seed: int


class FitOptions(_SearchOptions, total=False):
    model: Model


class MatchOptions(_SearchOptions, total=False):
    ratio: float
    cross_check: bool
    max_shift: float | None
    root: bool
    laplacian: bool
    model: Model | None


@dataclass(repr=False, eq=False)
class Fit(ResultWithStatus):
    """A transform and the pairs that agree with it.

    Attributes:
        transform: Shape (3, 3). Takes (x, y, 1) in the first image to the second. NaN unless `ok`.
        inlier: Shape (pairs,). Whether each pair agrees; `inliers` counts them.
        rms: Their root mean square distance from where the transform puts them, in pixels.
        status, ok: "weak" if the pairs are too few or too nearly collinear to fix the model, or if
            no more of them agree than would by chance.
    """

    COLUMNS = ("inlier",)

    transform: NDArray[np.float64]
    inlier: NDArray[np.bool_]
    rms: float

    @property
    def inliers(self) -> int:
        return int(self.inlier.sum())


@dataclass(repr=False, eq=False)
class Matches(Result):
    """A row for each match, in the order of the first image's features.

    Attributes:
        x1, y1, x2, y2: Where it lies in the first image and in the second.
        distance: Between its descriptors, as they were compared.
        inlier: Whether it agrees with the model; without one, all do.
        index1, index2: Its rows in the two sets of features.
        fit: The `Fit` of the model, or None. `transform` is its matrix.
    """

    COLUMNS = ("x1", "y1", "x2", "y2", "distance", "inlier")

    x1: NDArray[np.float32]
    y1: NDArray[np.float32]
    x2: NDArray[np.float32]
    y2: NDArray[np.float32]
    distance: NDArray[np.float32]
    inlier: NDArray[np.bool_]
    index1: NDArray[np.int32]
    index2: NDArray[np.int32]
    fit: Fit | None
    device: str

    def __len__(self) -> int:
        return len(self.distance)

    @property
    def transform(self) -> NDArray[np.float64] | None:
        return None if self.fit is None else self.fit.transform


def _fit_of(native: tuple[Any, ...]) -> Fit:
    status, transform, inlier, rms = native
    return Fit(np.array(status, np.uint8), transform, inlier.view(bool), rms)


@shows_options(FitOptions, _core.FitOptions())
def fit(
    first: ArrayLike | Matches, second: ArrayLike | None = None, /, **options: Unpack[FitOptions]
) -> Fit:
    """The transform that takes most of the first points to the second, by RANSAC.

    Args:
        first, second: Shape (pairs, 2), with rows (x, y); or `Matches` alone. Pairs that hold NaN
            are outliers.
        model: "translation", "rigid", "similarity", "affine" or "homography".
        threshold: An inlier is within this many pixels of where the transform puts it.
        max_iterations: The most samples to try; fewer are once a better model is unlikely.
        seed: One seed gives one result.
        device: "auto", "cpu", "cuda" or "cuda:N".
        threads: CPU threads; 0 for all.
    """
    native = configure(_core.FitOptions(), options)
    if isinstance(first, Matches):
        first, second = np.c_[first.x1, first.y1], np.c_[first.x2, first.y2]
    if second is None:
        raise TypeError("fit needs two arrays of points, or Matches")
    starts, ends = as_points(first), as_points(second)
    if len(starts) != len(ends):
        raise InputError(f"there are {len(starts)} first points but {len(ends)} second ones")
    return _fit_of(_core.fit(starts, ends, native))


def _features_of(source: Any, detector: str, options: _core.MatchOptions) -> _core.Features:
    is_path = isinstance(source, str | os.PathLike)
    if not isinstance(source, Features) and not (is_path and _core.is_feature_file(source)):
        detect = surf if detector == "surf" else sift
        source = detect(source, device=options.device, threads=options.threads)
    return as_features(source)


@shows_options(MatchOptions, _core.MatchOptions())
def match(
    first: Features | ImageLike | Path,
    second: Features | ImageLike | Path,
    /,
    *,
    detector: Detector = "sift",
    **options: Unpack[MatchOptions],
) -> Matches:
    """Match two sets of features by their exact nearest descriptors.

    Args:
        first, second: `Features` or their files. An image, or its file, gives its features.
        detector: "sift" or "surf": what finds those, with its default options.
        ratio: The nearest must be nearer than this fraction of the distance to the second nearest.
            1 keeps them all.
        cross_check: Keep only features that are each other's nearest.
        max_shift: Drop matches that moved farther than this many pixels.
        root: Compare SIFT descriptors as RootSIFT, which gives fewer wrong matches.
        laplacian: Compare only SURF features whose Laplacians have the same sign.
        model: Fit this model to the matches, with `threshold`, `max_iterations` and `seed` as in
            `fit`.
        device: "auto", "cpu", "cuda" or "cuda:N".
        threads: CPU threads; 0 for all.
    """
    native = configure(_core.MatchOptions(), options)
    _core.check_match_options(native)
    sets = [
        _features_of(source, _core.parse_detector(detector), native) for source in (first, second)
    ]
    indices, columns, fitted, device = _core.match(sets[0], sets[1], native)
    x1, y1, x2, y2, distance = columns.T
    result = None if fitted is None else _fit_of(fitted)
    inlier = np.ones(len(columns), bool) if result is None else result.inlier
    return Matches(x1, y1, x2, y2, distance, inlier, indices[:, 0], indices[:, 1], result, device)


class NeighbourSearch:
    """Finds the two nearest neighbours of descriptors exactly, and keeps its memory between calls.

    `device` and `threads` are as for `match`; "auto" takes a GPU if there is one.
    """

    def __init__(self, **options: Unpack[DeviceOptions]) -> None:
        self._search = _core.NeighbourSearch(configure(_core.MatchOptions(), options))
        self._lock = threading.Lock()

    def find(
        self, queries: Any, candidates: Any, *, copy: bool = True
    ) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """The rows of the nearest and second nearest candidate of each query, and their distances.

        Both arguments have a row for each descriptor, are uint8 or else floats, and may be on the
        GPU. Both results have the shape (queries, 2), with -1 and NaN where there are not two.
        With `copy=False` they are read-only views, which are valid only until the next call.
        """
        with self._lock:
            index, distance = self._search.find(_as_rows(queries), _as_rows(candidates))
            return (index.copy(), distance.copy()) if copy else (index, distance)


def _as_rows(descriptors: Any) -> Any:
    if is_on_gpu(descriptors):
        return as_image(descriptors)
    rows = np.asarray(descriptors)
    return np.require(rows, np.uint8 if rows.dtype == np.uint8 else np.float32, ["C", "A"])
