"""Video for measuring block motion: real clips, and generated scenes whose motion is known."""

import lzma
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

import tiepoint

Pictures = NDArray[np.uint8]


def clip(data: Path, name: str) -> Pictures:
    """The luma of "foreman" or "sintel" (Parboil's two pairs), "cisco" or "bunny"."""
    folder = data / "motion"
    if name == "sintel":
        files = [folder / f"parboil/large/{name}.bin.xz" for name in ("reference", "frame")]
        pair = [np.frombuffer(lzma.decompress(file.read_bytes()), "<u2")[2:] for file in files]
        return np.reshape(pair, (2, 1072, 1920)).astype(np.uint8)
    if name == "foreman":
        frames = tiepoint.open(
            [folder / f"parboil/default/{n}.bin" for n in ("reference", "frame")]
        )
    elif name == "cisco":
        frames = tiepoint.open(
            folder / "rawvideo/CiscoVT2people_320x192_12fps.yuv", size=(320, 192)
        )
    else:
        frames = tiepoint.open(folder / "mp4/bigbuckbunny_720p_24f.mp4")
    return np.stack([*frames])


def rubber_whale_error(data: Path, **options: Any) -> float:
    """The mean endpoint error of 8x8 blocks over all pixels whose motion is known."""
    folder = data / "motion/middlebury"
    truth = np.fromfile(folder / "flow10.flo", "<f4", offset=12).reshape(388, 584, 2)
    flow = tiepoint.motion(folder / "frame1?.png", block=8, **options)[0].flow()
    return float(np.linalg.norm((flow - truth)[abs(truth).max(axis=2) < 1e9], axis=1).mean())


@dataclass(frozen=True)
class Scene:
    frames: Pictures
    # Of each pixel of the first frame: its motion, and whether the second still shows it.
    flow: NDArray[np.float32]
    visible: NDArray[np.bool_]


def _texture(width: int, height: int, random: np.random.Generator) -> NDArray[Any]:
    """Detail at every scale, of which about a fifth is wiped flat."""

    def blobs(size: int) -> NDArray[Any]:
        knots = random.standard_normal((height // size + 2, width // size + 2), np.float32)
        return cv2.resize(knots, (width, height), interpolation=cv2.INTER_CUBIC)

    detail = sum(size**0.3 * blobs(size) for size in (3, 6, 12, 24, 48))
    return np.asarray(random.uniform(90, 160) + 7 * detail * np.clip(2 * blobs(100) + 1.5, 0, 1))


def layers(width: int, height: int, *, shift: float, noise: float, seed: int = 1) -> Scene:
    """A background and five ellipses that each move by about `shift`, turn and zoom a little."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width].astype(np.float32)
    frames = np.zeros((2, height, width), np.float32)
    owners = np.zeros((2, height, width), np.float32)
    flow = np.zeros((height, width, 2), np.float32)
    for layer in range(6):
        centre = random.uniform(0.1, 0.9, 2) * (width, height)
        radii = random.uniform(0.05, 0.2, 2) * height if layer else (np.inf, np.inf)
        heading = random.uniform(0, 2 * np.pi)
        motion = cv2.getRotationMatrix2D(
            tuple(centre), random.normal(0, 0.5), random.normal(1, 0.005)
        )
        motion[:, 2] += shift * np.array([np.cos(heading), np.sin(heading)])
        margin = int(shift) + 40
        texture = _texture(width + 2 * margin, height + 2 * margin, random)
        for frame, matrix in enumerate([np.eye(2, 3), cv2.invertAffineTransform(motion)]):
            from_x, from_y = (a * x + b * y + c for a, b, c in matrix.astype(np.float32))
            inside = np.hypot((from_x - centre[0]) / radii[0], (from_y - centre[1]) / radii[1]) < 1
            frames[frame][inside] = cv2.remap(
                texture, from_x + margin, from_y + margin, cv2.INTER_CUBIC
            )[inside]
            owners[frame][inside] = layer + 1
        moved = np.dstack([a * x + b * y + c for a, b, c in motion - np.eye(2, 3)])
        flow[owners[0] == layer + 1] = moved[owners[0] == layer + 1]
    found = cv2.remap(owners[1], x + flow[..., 0], y + flow[..., 1], cv2.INTER_NEAREST)
    noisy = np.clip(np.round(frames + random.normal(0, noise, frames.shape)), 0, 255)
    return Scene(noisy.astype(np.uint8), flow, found == owners[0])
