"""The two nearest neighbours beside matrix products, and fitting beside OpenCV."""

from functools import cache, partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

import tiepoint

from .harness import Comparison, Row, cpu_seconds, expect, on_gpu, wall_seconds


@cache
def descriptors(count: int, length: int = 128) -> tuple[NDArray[Any], NDArray[Any]]:
    """Bytes that are spread as SIFT's are, or else floats; and noisy copies in reverse order."""
    random = np.random.default_rng(0)
    queries = random.exponential(25, (count, length))
    candidates = queries[::-1] + random.uniform(0, 20, queries.shape)
    if length != 128:
        return queries.astype(np.float32), candidates.astype(np.float32)
    return queries.clip(0, 255).astype(np.uint8), candidates.clip(0, 255).astype(np.uint8)


def check(result: tuple[NDArray[Any], NDArray[Any]]) -> None:
    index, distance = result
    expect(np.array_equal(index[::-1, 0], np.arange(len(index))), "a neighbour is wrong")
    expect((distance[:, 0] < distance[:, 1]).all(), "a second neighbour is too near")


def by_numpy(queries: NDArray[Any], candidates: NDArray[Any]) -> tuple[Any, Any]:
    """A matrix product and two minima, in blocks that stay in the cache."""
    a, b = queries.astype(np.float32), candidates.astype(np.float32)
    norms, doubled = (b * b).sum(axis=1), -2 * b.T
    index, score = np.empty((len(a), 2), int), np.empty((len(a), 2), np.float32)
    for first in range(0, len(a), 256):
        table = a[first : first + 256] @ doubled
        table += norms
        rows = np.arange(len(table))
        for rank in (0, 1):
            best = index[first + rows, rank] = table.argmin(axis=1)
            score[first + rows, rank] = table[rows, best]
            table[rows, best] = np.inf
    return index, score


def beside_numpy(count: int, length: int) -> Comparison:
    sets = descriptors(count, length)
    search = tiepoint.NeighbourSearch(device="cpu", threads=1)
    ours = cpu_seconds(lambda: search.find(*sets), check)
    return Comparison(ours, cpu_seconds(lambda: by_numpy(*sets), check), "NumPy")


def on_the_gpu(count: int, length: int, peer_ms: float) -> Comparison:
    sets = [on_gpu(values) for values in descriptors(count, length)]
    search = tiepoint.NeighbourSearch(device="cuda")
    ours = wall_seconds(lambda: search.find(*sets, copy=False), check)
    return Comparison(ours, peer_ms / 1e3, "PyTorch fp16, not exact", recorded=True)


def fit_beside_opencv(count: int) -> Comparison:
    """A homography with 70% of the pairs wrong."""
    random = np.random.default_rng(0)
    truth = np.array([[0.9, 0.2, 30], [-0.1, 1.1, -20], [1e-4, -2e-4, 1]])
    first = random.uniform(0, 1000, (count, 2))
    exact = cv2.perspectiveTransform(first[np.newaxis], truth)[0]
    wrong = random.random((count, 1)) < 0.7
    second = np.where(wrong, random.permutation(exact), random.normal(exact, 0.5))

    def is_close(found: Any) -> None:
        gaps = cv2.perspectiveTransform(first[np.newaxis], found)[0] - exact
        expect(np.abs(gaps).mean() < 0.2, "the homography is wrong")

    options: Any = {"model": "homography", "device": "cpu", "threads": 1}
    magsac: Any = {"method": cv2.USAC_MAGSAC, "maxIters": 20000, "confidence": 0.9999}
    return Comparison(
        cpu_seconds(lambda: tiepoint.fit(first, second, **options).transform, is_close),
        cpu_seconds(lambda: cv2.findHomography(first, second, **magsac)[0], is_close),
        "cv2.USAC_MAGSAC",
    )


ROWS = [
    Row("match 10k x 10k", "cpu", partial(beside_numpy, 10_000, 128), min_ratio=2),
    Row("match 500 x 500", "cpu", partial(beside_numpy, 500, 128)),
    Row("match 10k x 10k, 64 floats", "cpu", partial(beside_numpy, 10_000, 64)),
    Row("fit a homography to 2000 pairs", "cpu", partial(fit_beside_opencv, 2000)),
    Row("match 10k x 10k", "cuda", partial(on_the_gpu, 10_000, 128, 0.38), max_ms=0.08),
    Row("match 50k x 50k", "cuda", partial(on_the_gpu, 50_000, 128, 6.58), max_ms=1.3),
]
