"""Keypoints with their descriptors: as arrays, in files, and as OpenCV has them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import InputError
from ._results import Result

Path: TypeAlias = str | os.PathLike[str]
Detector: TypeAlias = Literal["sift", "surf"]

# The scale space of OpenCV's default SIFT, whose level each of its keypoints names.
_OPENCV_SIGMA = 1.6
_OPENCV_LAYERS = 3
# The size of its SURF keypoints is the side of their filter: so many scales, and at least this in
# the first octave.
_SURF_SIZES = 9 / 1.2
_SURF_FIRST_SIZE = 15


@dataclass(repr=False, eq=False)
class Features(Result):
    """A row for each keypoint. `features[rows]` picks some, by a slice, indices or booleans."""

    COLUMNS: ClassVar = ("x", "y", "scale", "angle", "response")

    x: NDArray[np.float32]
    y: NDArray[np.float32]
    # The Gaussian sigma, in pixels.
    scale: NDArray[np.float32]
    # From +x towards +y, in radians from 0 up to 2 pi.
    angle: NDArray[np.float32]
    response: NDArray[np.float32]
    # Of the shape (keypoints, length); the length is 0 for keypoints alone.
    descriptors: NDArray[Any]
    # Whether the descriptors are RootSIFT already.
    root: bool = False
    # The sign of the Laplacian, which only SURF gives: -1 for a bright blob, 1 for a dark one and 0
    # where it is not known.
    laplacian: NDArray[np.float32] | None = None

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, rows: Any) -> "Features":
        rows = [rows] if isinstance(rows, int | np.integer) else rows
        fields = (self.x, self.y, self.scale, self.angle, self.response)
        x, y, scale, angle, response = (field[rows] for field in fields)
        signs = None if self.laplacian is None else self.laplacian[rows]
        return Features(x, y, scale, angle, response, self.descriptors[rows], self.root, signs)

    def columns(self) -> dict[str, NDArray[Any]]:
        """The table with one row for each keypoint, as `pandas.DataFrame` takes it."""
        table = super().columns() | {f"d{i}": values for i, values in enumerate(self.descriptors.T)}
        return table if self.laplacian is None else table | {"laplacian": self.laplacian.copy()}

    def save(self, path: Path, *, force: bool = False) -> None:
        """Write .csv, .h5, .npz, Lowe's .key or COLMAP's .txt. `force` replaces a file."""
        _core.write_features(path, as_features(self), force)

    def to_opencv(self) -> tuple[list[Any], NDArray[np.float32]]:
        """A list of `cv2.KeyPoint` and float descriptors, as `detectAndCompute` gives them."""
        import cv2  # Only this needs OpenCV.

        degrees = np.nan_to_num(np.degrees(self.angle) % 360, nan=-1)
        class_id = np.full(len(self), -1) if self.laplacian is None else self.laplacian.astype(int)
        if self.laplacian is None and not _is_surf(self.descriptors):
            size, octave = 2 * self.scale, _sift_octave(self.scale)
        else:
            size = _SURF_SIZES * self.scale
            octave = np.maximum(np.log2(size / _SURF_FIRST_SIZE), 0).astype(int)
        fields = self.x, self.y, size, degrees, self.response, octave, class_id
        keypoints = list(map(cv2.KeyPoint, *(field.tolist() for field in fields)))
        return keypoints, self.descriptors.astype(np.float32)

    @classmethod
    def from_opencv(
        cls,
        keypoints: Sequence[Any],
        descriptors: ArrayLike | None = None,
        *,
        detector: Detector | None = None,
    ) -> Self:
        """The inverse of `to_opencv`. OpenCV's angle -1, for none, becomes NaN.

        `detector` says what a keypoint's size means, and for "surf" its class_id. Without it the
        descriptors tell, and keypoints alone are SIFT's.
        """
        rows = [(*k.pt, k.size, k.angle, k.response, k.class_id) for k in keypoints]
        x, y, size, degrees, response, class_id = np.array(rows, np.float32).reshape(-1, 6).T
        angle = np.radians(np.where(degrees < 0, np.float32("nan"), degrees))
        values = np.empty((len(x), 0), np.uint8) if descriptors is None else np.asarray(descriptors)
        if _is_surf(values) if detector is None else _core.parse_detector(detector) == "surf":
            scale = (size / _SURF_SIZES).astype(np.float32)
            return cls(x, y, scale, angle, response, values, False, _signs_of(class_id))
        return cls(x, y, (size / 2).astype(np.float32), angle, response, values)


def _is_surf(descriptors: NDArray[Any]) -> bool:
    """SIFT's descriptors have no negative values."""
    return bool(np.any(descriptors < 0))


def _signs_of(class_id: NDArray[np.float32]) -> NDArray[np.float32]:
    """SURF's class_id is -1 or 1, but -1 is also that of any keypoint without a class."""
    are_signs = np.all(np.abs(class_id) == 1) and np.any(class_id == 1)
    return class_id if are_signs else np.zeros_like(class_id)


def _sift_octave(scale: NDArray[np.float32]) -> NDArray[Any]:
    """The octave and layer, packed as OpenCV has them."""
    level = np.rint(_OPENCV_LAYERS * np.log2(scale / _OPENCV_SIGMA)).astype(int)
    octave = np.maximum((level - 1) // _OPENCV_LAYERS, -1)
    return np.asarray((octave & 255) | np.maximum(level - _OPENCV_LAYERS * octave, 0) << 8)


def read_features(path: Path) -> Features:
    """The features in a file of any format that `Features.save` writes.

    A table or an .npz needs only x, y and scale; a missing angle or response is NaN.
    """
    native = _core.read_features(path)
    keypoints, descriptors, _ = native.arrays()
    return from_native(
        native, "surf" if keypoints[:, -1].any() or _is_surf(descriptors) else "sift"
    )


def from_native(native: _core.Features, detector: Detector) -> Features:
    keypoints, descriptors, root = native.arrays()
    x, y, scale, angle, response, signs = keypoints.T
    if detector == "sift":
        return Features(x, y, scale, angle, response, descriptors, root)
    floats = descriptors.astype(np.float32, copy=False)  # An empty array comes as bytes.
    return Features(x, y, scale, angle, response, floats, root, signs)


def as_features(features: Any, detector: Detector = "sift") -> _core.Features:
    """Features, their file, `cv2.KeyPoint`s or rows (x, y, scale[, angle]), for the extension."""
    if isinstance(features, str | os.PathLike):
        return _core.read_features(features)
    if isinstance(features, Sequence) and all(hasattr(keypoint, "pt") for keypoint in features):
        features = Features.from_opencv(features, detector=detector)
    if not isinstance(features, Features):
        return _of_rows(np.asarray(features, np.float32))

    fields = [getattr(features, name) for name in Features.COLUMNS]
    fields.append(np.zeros_like(features.x) if features.laplacian is None else features.laplacian)
    values = np.asarray(features.descriptors)
    if values.ndim != 2 or any(np.shape(field) != values.shape[:1] for field in fields):
        raise InputError(f"{features!r} must have one row for each keypoint in every array")
    keypoints = np.stack(fields, axis=1, dtype=np.float32)
    if values.dtype == np.uint8 or np.array_equal(values, np.rint(values).clip(0, 255)):
        return _core.Features.of_bytes(keypoints, np.require(values, np.uint8, "C"), features.root)
    return _core.Features.of_floats(keypoints, np.require(values, np.float32, "C"), features.root)


def _of_rows(rows: NDArray[np.float32]) -> _core.Features:
    if rows.ndim != 2 or rows.shape[1] not in (3, 4):
        raise InputError(
            f"keypoints has the shape {rows.shape}; a row is (x, y, scale) or (x, y, scale, angle)"
        )
    keypoints = np.full((len(rows), len(Features.COLUMNS) + 1), np.nan, np.float32)
    keypoints[:, -1] = 0  # The Laplacian's sign is not known.
    keypoints[:, : rows.shape[1]] = rows
    return _core.Features.of_bytes(keypoints, np.empty((len(rows), 0), np.uint8), False)
