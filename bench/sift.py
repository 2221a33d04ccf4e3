"""SIFT on photographs, beside OpenCV and the recorded times of CudaSift."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

import tiepoint

from .harness import (
    TRANSFER_BYTES_PER_MS,
    Comparison,
    Row,
    UnavailableError,
    cpu_seconds,
    data_folder,
    expect,
    on_gpu,
    pinned,
    wall_seconds,
)

# By the image's height: the keypoints of OpenCV's default SIFT, and the milliseconds that a tuned
# CudaSift takes for as many on an H100 without copying them to the host.
KEYPOINTS = {1080: 12_900, 2160: 42_600}
CUDASIFT_MS = {1080: 0.75, 2160: 2.30}
TARGET_MS = {1080: 0.37, 2160: 1.15}
FEATURE_BYTES = 6 * 4 + 128


def castle(height: int) -> NDArray[Any]:
    return tiepoint.open(data_folder() / f"bench/castle_{height}.png")[0]


def check(image: NDArray[Any], least: int, features: tiepoint.Features) -> None:
    """There are enough keypoints, and OpenCV describes some of them as we did."""
    expect(len(features) >= least, f"there are only {len(features)} keypoints")
    keypoints, ours = features[(features.x < 600) & (features.y < 600)].to_opencv()
    _, theirs = cv2.SIFT.create().compute(image[:700, :700], keypoints)
    cosine = np.median(np.sum(ours * theirs, axis=1)) / 512**2
    expect(cosine > 0.97, f"the median cosine to OpenCV's descriptors is {cosine:.3f}")


def beside_opencv(image: NDArray[Any]) -> Comparison:
    """Both with their defaults, and both allocating their memory in every call."""
    peer = partial(cv2.SIFT.create().detectAndCompute, image, None)
    ours = partial(tiepoint.sift, image, device="cpu", threads=1)
    seconds = cpu_seconds(ours, partial(check, image, len(peer()[0])))
    return Comparison(seconds, cpu_seconds(peer, len), "cv2.SIFT")


def thread_rows(name: str, new_plan: Any, checker: Callable[..., None]) -> list[Row]:
    """A detector's plan on several threads, beside the same on one."""

    def seconds(threads: int) -> float:
        if threads > tiepoint.machine().threads:
            raise UnavailableError(f"there are fewer than {threads} cores")
        image = castle(1080)
        work = partial(new_plan(device="cpu", threads=threads).detect, image)
        return wall_seconds(work, partial(checker, image, KEYPOINTS[1080]))

    def compare(threads: int) -> Comparison:
        return Comparison(seconds(threads), seconds(1), "one thread")

    return [
        Row(f"{name} 1080p, {n} threads", "cpu", partial(compare, n), min_ratio=0.8 * n)
        for n in (2, 8, 16)
    ]


def on_h100(height: int, place: Any) -> Comparison:
    """With the threshold raised until there are only as many keypoints as the peer had."""
    image, count = castle(height), KEYPOINTS[height]
    weakest = tiepoint.sift(image, device="cuda").response[count + 10]
    plan = tiepoint.Sift(device="cuda", contrast=3 * float(weakest))
    seconds = wall_seconds(partial(plan.detect, place(image)), partial(check, image, count))
    return Comparison(seconds, CUDASIFT_MS[height] / 1e3, "CudaSift", recorded=True)


def gpu_rows(
    name: str, measure: Any, target_ms: dict[int, float], result_bytes: dict[int, int]
) -> list[Row]:
    """For each height, measure(height, place) with the image placed on the GPU and on the host."""
    rows = []
    for height, target in target_ms.items():
        transfer = (height * height * 16 // 9 + result_bytes[height]) / TRANSFER_BYTES_PER_MS
        title = f"{name} {height}p"
        rows += [
            Row(title, "cuda", partial(measure, height, on_gpu), max_ms=target),
            Row(
                f"{title}, from host",
                "cuda",
                partial(measure, height, pinned),
                max_ms=target + transfer,
            ),
        ]
    return rows


ROWS = [
    Row("SIFT 1080p", "cpu", lambda: beside_opencv(castle(1080)), min_ratio=4),
    Row("SIFT 2160p", "cpu", lambda: beside_opencv(castle(2160))),
    Row("SIFT 320x240", "cpu", lambda: beside_opencv(castle(1080)[400:640, 800:1120].copy())),
    Row("SIFT 512x512 speckle", "cpu", lambda: beside_opencv(tiepoint.synth()[0])),
    *thread_rows("SIFT", tiepoint.Sift, check),
    *gpu_rows("SIFT", on_h100, TARGET_MS, {h: n * FEATURE_BYTES for h, n in KEYPOINTS.items()}),
]
