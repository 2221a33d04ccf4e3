"""Aligning and warping, beside OpenCV's ECC and pystackreg.

`python -m bench.align` prints the errors of all three on the six stacks.
"""

from collections.abc import Callable
from functools import cache, partial
from itertools import cycle
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

import tiepoint

from ._stacks import CASES, errors, rigid, stack
from .harness import (
    TRANSFER_BYTES_PER_MS,
    Comparison,
    Row,
    cpu_seconds,
    data_folder,
    expect,
    needs,
    on_gpu,
    pinned,
    wall_seconds,
)

Image = NDArray[Any]


def ecc(reference: Image, frame: Image) -> NDArray[Any]:
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-6)
    start = np.eye(2, 3, dtype=np.float32)
    _, found = cv2.findTransformECC(reference, frame, start, cv2.MOTION_EUCLIDEAN, stop)
    return np.vstack([found, (0, 0, 1)])


def stackreg(reference: Image, frame: Image) -> NDArray[Any]:
    registrar = needs("pystackreg").StackReg
    return np.asarray(registrar(registrar.RIGID_BODY).register(reference, frame))


PEERS = {"cv2.findTransformECC": ecc, "pystackreg": stackreg}


def check(found: Any, truth: Any, shape: tuple[int, ...]) -> None:
    error = errors(found, truth, shape).max()
    expect(error < 0.05, f"the error is {error:.3f} px")


def stack_beside_peers(name: str) -> Comparison:
    """A frame's share of a whole stack. Only tiepoint also warps, and prepares a reference."""
    frames, truth = stack(data_folder(), name)
    shape = frames.shape[1:]
    ours = cpu_seconds(
        lambda: tiepoint.align(frames, device="cpu", threads=1),
        lambda found: check(found.transform, truth, shape),
    )

    def peer_seconds(peer: Callable[[Image, Image], Any]) -> float:
        return cpu_seconds(
            lambda: [peer(frames[0], frame) for frame in frames[1:4]],
            lambda found: check(found, truth[1:4], shape),
        )

    seconds, fastest = min((peer_seconds(peer), label) for label, peer in PEERS.items())
    return Comparison(ours / (len(frames) - 1), seconds / 3, fastest)


@cache
def castle() -> tuple[list[Image], list[NDArray[Any]]]:
    """1080p frames of a photograph that jumps by up to 20 px and a degree, and the truth."""
    photograph: Any = cv2.imread(str(data_folder() / "bench/castle_1080.png"), cv2.IMREAD_GRAYSCALE)
    motions = [(0, 0, 0), (7.3, -4.6, 0.5), (-12.2, 3.1, -0.4), (2.5, 9.9, 0.1)]
    truth = [rigid(u, v, degrees, (959.5, 539.5)) for u, v, degrees in motions]
    frames = [tiepoint.warp(photograph, np.linalg.inv(h), device="cpu") for h in truth]
    return frames, truth


def frame_seconds(place: Callable[[Image], Any], **device: Any) -> float:
    frames, truth = castle()
    aligner = tiepoint.Aligner(frames[0], **device)
    turns = cycle([(place(frame), h) for frame, h in zip(frames[1:], truth[1:], strict=True)])

    def work() -> tuple[Any, Any]:
        frame, h = next(turns)
        return aligner.align(frame).transform, h

    return wall_seconds(work, lambda result: check(result[0], result[1], frames[0].shape))


def on_the_gpu(place: Callable[[Image], Any]) -> Comparison:
    return Comparison(frame_seconds(place, device="cuda"), 0.058, "silx's SIFT", recorded=True)


def scaling(threads: int) -> Comparison:
    many, one = (frame_seconds(np.asarray, device="cpu", threads=n) for n in (threads, 1))
    return Comparison(many, one, "one thread")


def warp_beside_opencv() -> Comparison:
    frames, truth = castle()
    frame, size = frames[1].astype(np.uint16), frames[1].shape[::-1]

    def is_the_reference(result: Image) -> None:
        expect(np.abs(result - 1.0 * frames[0])[50:-50, 50:-50].mean() < 1, "the image differs")

    flags = cv2.INTER_LANCZOS4 | cv2.WARP_INVERSE_MAP
    return Comparison(
        cpu_seconds(
            lambda: tiepoint.warp(frame, truth[1], device="cpu", threads=1), is_the_reference
        ),
        cpu_seconds(
            lambda: cv2.warpAffine(frame, truth[1][:2], size, flags=flags), is_the_reference
        ),
        "cv2.warpAffine, Lanczos",
    )


THREADS = min(tiepoint.machine().threads, 16)
FROM_HOST_MS = 1 + 2 * 1920 * 1080 / TRANSFER_BYTES_PER_MS
ROWS = [
    Row("align 512x512 rigid", "cpu", partial(stack_beside_peers, "rigid"), min_ratio=4),
    Row("align 512x512 noisy", "cpu", partial(stack_beside_peers, "noisy")),
    Row(
        f"align 1080p on {THREADS} threads",
        "cpu",
        partial(scaling, THREADS),
        min_ratio=0.8 * THREADS,
    ),
    Row("warp 1080p", "cpu", warp_beside_opencv),
    Row("align 1080p", "cuda", partial(on_the_gpu, on_gpu), max_ms=1),
    Row("align 1080p, from host", "cuda", partial(on_the_gpu, pinned), max_ms=FROM_HOST_MS),
]


def print_errors(seeds: int = 3) -> None:
    """The median error of each case, as a mean over draws of the noise."""
    methods: dict[str, Callable[[Image], Any]] = {
        "tiepoint": lambda frames: tiepoint.align(frames, images=False).transform[1:]
    }
    for label, peer in PEERS.items():
        methods[label] = partial(
            lambda peer, frames: [peer(frames[0], f) for f in frames[1:]], peer
        )
    print(f"{'':22}" + "".join(f"{name:>9}" for name in CASES))
    for label, method in methods.items():
        medians = [
            [np.median(errors(method(frames), truth[1:])) for frames, truth in draws]
            for draws in ((stack(data_folder(), name, s) for s in range(seeds)) for name in CASES)
        ]
        print(f"{label:22}" + "".join(f"{np.mean(row):9.4f}" for row in medians), flush=True)


if __name__ == "__main__":
    print_errors()
