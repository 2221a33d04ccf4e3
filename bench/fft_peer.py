"""Correlation by batched cuFFT, the fastest other way on a GPU."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .harness import needs, wall_seconds


def batched_fft_seconds(
    windows: NDArray[Any],
    subsets: NDArray[Any],
    check: Callable[[NDArray[Any], NDArray[Any]], object],
) -> float:
    """The time to correlate each square window with its subset. `check` gets the peaks' (u, v).

    Only the two transforms and the product with cached spectra are timed. Gathering the windows,
    normalising and finding the peaks are left out, in the peer's favour.
    """
    cupy, fft, cufft = needs("cupy"), needs("cupyx.scipy.fft"), needs("cupy.cuda.cufft")
    count, side, _ = windows.shape
    size = 1 << (side - 1).bit_length()
    places = side - subsets.shape[1] + 1

    def padded(images: NDArray[Any]) -> Any:
        batch = np.zeros((count, size, size), np.float32)
        batch[:, : images.shape[1], : images.shape[2]] = images
        return cupy.asarray(batch)

    batch = padded(windows)
    cached = fft.rfft2(padded(subsets - subsets.mean(axis=(1, 2), keepdims=True)))
    cached = cupy.ascontiguousarray(cached.conj())
    spectra, surfaces = cupy.empty_like(cached), cupy.empty_like(batch)
    forward = fft.get_fft_plan(batch, (size, size), (1, 2), "R2C")
    inverse = fft.get_fft_plan(spectra, (size, size), (1, 2), "C2R")

    def correlate() -> None:
        forward.fft(batch, spectra, cufft.CUFFT_FORWARD)
        cupy.multiply(spectra, cached, out=spectra)
        inverse.fft(spectra, surfaces, cufft.CUFFT_INVERSE)
        cupy.cuda.get_current_stream().synchronize()

    seconds = wall_seconds(correlate, check=lambda _: None)

    # Normalises a sample of the surfaces, to see that they hold the right peaks.
    sample = slice(None, None, count // 64)
    placed = np.lib.stride_tricks.sliding_window_view(windows[sample], subsets.shape[1:], (1, 2))
    products = surfaces[sample].get()[:, :places, :places]
    scores = np.stack([s / p.std(axis=(2, 3)) for s, p in zip(products, placed, strict=True)])
    v, u = np.divmod(scores.reshape(len(scores), -1).argmax(axis=1), places)
    check(u - places // 2, v - places // 2)
    return seconds
