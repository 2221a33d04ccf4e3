"""Users' arrays, in the form that the extension takes."""

from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError


class SupportsDLPack(Protocol):
    """An array of another library, such as PyTorch, CuPy or JAX."""

    def __dlpack_device__(self) -> tuple[int, int]: ...


ImageLike: TypeAlias = ArrayLike | SupportsDLPack

_STORED_TYPES = frozenset(map(np.dtype, ["u1", "i1", "u2", "i2", "u4", "i4", "f4", "f8"]))
# As DLPack numbers them: CUDA's device memory and managed memory, and its legacy default stream.
_GPU_MEMORY = (2, 13)
_DEFAULT_STREAM = 1


def is_on_gpu(array: Any) -> bool:
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] in _GPU_MEMORY


def as_image(image: Any) -> Any:
    """The image as the extension takes it. Only samples that it cannot read are copied."""
    if type(image) is np.ndarray and image.dtype in _STORED_TYPES and image.flags.aligned:
        return image
    if hasattr(image, "detach"):
        image = image.detach()  # PyTorch exports no tensor that records gradients.
    if is_on_gpu(image):
        # The default stream now waits for the image's own, and the extension waits for it.
        return image.__dlpack__(stream=_DEFAULT_STREAM)

    array = np.asarray(image)
    if array.dtype.kind not in "buif":
        found = f"{array.dtype} samples" if array.ndim else f"the type {type(image).__name__}"
        raise InputError(f"the image has {found}; it must be an array of real numbers")
    if np.ma.is_masked(image):
        return np.where(np.ma.getmaskarray(image), np.float32("nan"), _with_stored_type(array))
    return _with_stored_type(array)


def _with_stored_type(array: NDArray[Any]) -> NDArray[Any]:
    stored = array.dtype.newbyteorder("=")
    if stored not in _STORED_TYPES:
        stored = np.dtype({1: np.uint8, 2: np.float32}.get(stored.itemsize, np.float64))
    return np.require(array, stored, "A")


def as_points(points: ArrayLike) -> NDArray[np.float64]:
    """An array of shape (points, 2)."""
    rows = np.asarray(points, dtype=np.float64)
    if rows.size and (rows.ndim != 2 or rows.shape[1] != 2):
        raise InputError(f"points has the shape {rows.shape}; it must have a row (x, y) for each")
    return np.require(rows.reshape(-1, 2), requirements="A")
