"""SIFT keypoints and descriptors."""

import threading
from typing import Any, Unpack

from . import _core
from ._arrays import ImageLike
from ._features import Features, Path, as_features, from_native
from ._frames import as_image_or_file, holds_outlines, mask_for
from ._options import DeviceOptions, configure, shows_options


class SiftOptions(DeviceOptions, total=False):
    max_features: int | None
    range: tuple[float, float] | None
    mask: ImageLike | Path | None
    upright: bool
    descriptors: bool
    upscale: bool
    layers: int
    sigma: float
    contrast: float
    edge: float
    root: bool


def sift_options(options: SiftOptions, image: Any = None) -> _core.SiftOptions:
    """Without an image, a mask of polygons is left out."""
    if image is None and holds_outlines(options.get("mask")):
        options = {**options, "mask": None}
    native = configure(_core.SiftOptions(), options, mask=mask_for(image))
    _core.check_sift_options(native)
    return native


class Sift:
    """SIFT for a stream of images, with the options of `sift`.

    The first image settles the size, and the device if that is "auto". Results stay valid after
    later calls. Threads that share a plan take turns.
    """

    @shows_options(SiftOptions, _core.SiftOptions())
    def __init__(self, **options: Unpack[SiftOptions]) -> None:
        self._given = options
        self._options = sift_options(options)
        self._plan: _core.Sift | None = None
        self._turn = threading.Lock()

    def detect(self, image: ImageLike | Path) -> Features:
        """The image's features, strongest first."""
        return self._run(image, None)

    def describe(self, image: ImageLike | Path, keypoints: Any) -> Features:
        """The descriptors of these keypoints, as `sift` gives them."""
        return self._run(image, as_features(keypoints))

    @property
    def device(self) -> str:
        """The device in use, once there has been an image."""
        return self._plan.device() if self._plan else self._options.device

    def _run(self, image: ImageLike | Path, given: _core.Features | None) -> Features:
        pixels = as_image_or_file(image)
        with self._turn:
            if self._plan is None:
                if holds_outlines(self._given.get("mask")):
                    self._options = sift_options(self._given, image)
                self._plan, found = _core.start_sift(pixels, given, self._options)
            else:
                found = self._plan.run(pixels, given)
        return from_native(found)


@shows_options(SiftOptions, _core.SiftOptions())
def sift(
    image: ImageLike | Path, keypoints: Any = None, **options: Unpack[SiftOptions]
) -> Features:
    """An image's SIFT features, strongest first. A blank or tiny image has none.

    Args:
        image: An array of any sample type, grey or colour, or a file.
        keypoints: Describes these instead, all of them and in their order: Features, their file,
            a list of `cv2.KeyPoint`, or rows (x, y, scale) or (x, y, scale, angle). A keypoint
            without an angle gets its dominant orientation.
        max_features: Keeps only this many, the strongest of those that the mask leaves.
        range: The sample values (low, high) that count as 0 and 1. Without it, the image's own
            robust range. (0, 255) gives `contrast` OpenCV's meaning.
        mask: Only pixels that are non-zero here count; the others have no effect at all.
        upright: Gives every keypoint the angle 0.
        descriptors: False finds keypoints alone.
        upscale: Starts from twice the resolution, which finds about four times the keypoints.
        layers: The scales searched in each octave, from 2 to 6.
        sigma: The blur at the start of each octave, from 1.2 to 3.2.
        contrast: Keypoints whose response is below contrast / layers are dropped.
        edge: So are those whose principal curvatures differ by more than this factor.
        root: Gives RootSIFT descriptors. Plain ones can be matched against OpenCV's.
        device: "auto", "cpu", "cuda" or "cuda:N".
        threads: CPU threads; 0 for all.
    """
    native = sift_options(options, image)
    given = None if keypoints is None else as_features(keypoints)
    return from_native(_core.sift(as_image_or_file(image), given, native))
