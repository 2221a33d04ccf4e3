"""Tracking and correlation, beside OpenCV, pyvale and batched FFTs."""

import importlib.util
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import cycle
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

import tiepoint

from .fft_peer import batched_fft_seconds
from .harness import (
    TRANSFER_BYTES_PER_MS,
    Comparison,
    Row,
    UnavailableError,
    cpu_seconds,
    expect,
    on_gpu,
    pinned,
    wall_seconds,
)

Method = Literal["ncc", "affine", "quadratic"]

WIDTH, HEIGHT = 1920, 1080
SHIFT = (2.3, -1.7)
# The largest root mean square error that counts as right, in pixels.
TOLERANCE = {"ncc": 0.1, "affine": 0.01, "quadratic": 0.02}
# u, v, zncc and sigma as floats, and the status.
RESULT_BYTES = 17
PEERS_PYTHON = Path(__file__).parent.parent / ".venv-peers/bin/python"


@cache
def speckle(shift: tuple[float, float] = SHIFT, bits: int = 8) -> list[NDArray[Any]]:
    """Three frames of white noise blurred with sigma 1.5, with level 128, contrast 40, noise 1."""
    gain = 2 ** (bits - 8)
    grey: dict[str, Any] = {"level": 128 * gain, "contrast": 40 * gain, "noise": gain}
    size: dict[str, Any] = {"width": WIDTH, "height": HEIGHT, "frames": 3}
    return list(tiepoint.synth(**size, **grey, type=f"uint{bits}", shift=shift))


def check_shift(u: NDArray[Any], v: NDArray[Any], shift: Any, tolerance: float) -> None:
    errors = np.hypot(u - shift[0], v - shift[1])
    found = np.isfinite(errors).mean()
    expect(found >= 0.995, f"only {found:.1%} of the points were found")
    rms = np.sqrt(np.nanmean(errors**2))
    expect(rms < tolerance, f"the error is {rms:.4f} px; it must be under {tolerance}")


@dataclass(frozen=True)
class Work:
    """A frame for a tracker that has its reference, with side x side points all over it."""

    method: Method
    subset: int
    search: int
    side: int = 128
    bits: int = 8

    @property
    def shift(self) -> tuple[float, float]:
        # Without a search, the points start as far off as a search in whole pixels leaves them.
        return SHIFT if self.search else (0.3, 0.3)

    @property
    def frames(self) -> list[NDArray[Any]]:
        return speckle(self.shift, self.bits)

    @property
    def reach(self) -> int:
        return self.subset // 2 + self.search

    @property
    def points(self) -> NDArray[np.int64]:
        margin = self.reach + 12
        x, y = (np.linspace(margin, size - margin, self.side) for size in (WIDTH, HEIGHT))
        return np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2).astype(np.int64)

    def seconds(
        self,
        timer: Callable[..., float] = cpu_seconds,
        place: Callable[[NDArray[Any]], Any] = np.asarray,
        device: str = "cpu",
        threads: int = 1,
    ) -> float:
        """Frames 1 and 2 take turns, so the points move by the whole shift in every call."""
        reference, *frames = map(place, self.frames)
        tracker = tiepoint.Tracker(
            reference,
            method=self.method,
            subset=self.subset,
            search=self.search,
            points=self.points,
            device=device,
            threads=threads,
        )
        turns = cycle(frames)

        def check(tracks: tiepoint.FrameTracks) -> None:
            shift = np.multiply(self.shift, 2 - tracks.frame % 2)
            check_shift(tracks.u, tracks.v, shift, TOLERANCE[self.method])

        return timer(lambda: tracker.track(next(turns), copy=False), check)


NCC_31 = Work("ncc", 31, 15)
NCC_11 = Work("ncc", 11, 5)
WHOLE_FRAME = Work("affine", 31, 15)


def windows_and_subsets(work: Work, points: NDArray[Any]) -> list[tuple[Any, Any]]:
    def around(image: NDArray[Any], x: int, y: int, reach: int) -> NDArray[Any]:
        return image[y - reach : y + reach + 1, x - reach : x + reach + 1]

    reference, frame, _ = work.frames
    return [
        (around(frame, x, y, work.reach), around(reference, x, y, work.subset // 2))
        for x, y in points.tolist()
    ]


def opencv_seconds(work: Callable[[], Any], check: Callable[[Any], object]) -> float:
    """Without IPP, which is slower at template matching."""
    cv2.ipp.setUseIPP(False)
    try:
        return cpu_seconds(work, check)
    finally:
        cv2.ipp.setUseIPP(True)


def match_template_seconds(work: Work) -> float:
    """OpenCV's time for one point, from a sample of them. It finds only the whole-pixel peak."""
    pairs = windows_and_subsets(work, work.points[:: max(1, work.side**2 // 1000)])

    def find_peaks() -> list[Any]:
        surfaces = (cv2.matchTemplate(*pair, cv2.TM_CCOEFF_NORMED) for pair in pairs)
        return [cv2.minMaxLoc(surface)[3] for surface in surfaces]

    def check(peaks: list[Any]) -> None:
        u, v = np.transpose(peaks) - work.search
        check_shift(u, v, SHIFT, tolerance=0.6)

    return opencv_seconds(find_peaks, check) / len(pairs)


def ncc_beside_opencv(work: Work) -> Comparison:
    peer = match_template_seconds(work) * work.side**2
    return Comparison(work.seconds(), peer, "cv2.matchTemplate")


def surface_beside_opencv() -> Comparison:
    image, moved = tiepoint.synth(width=2000, height=2000, noise=1, shift=(30, -20))
    template = moved[700:900, 500:700].copy()

    def check(surface: NDArray[Any]) -> None:
        peak = cv2.minMaxLoc(surface)[3]
        expect(peak == (470, 720), f"the peak is at {peak}")

    ours = partial(tiepoint.normxcorr2, template, image, mode="valid", device="cpu", threads=1)
    peer = partial(cv2.matchTemplate, image, template, cv2.TM_CCOEFF_NORMED)
    return Comparison(cpu_seconds(ours, check), opencv_seconds(peer, check), "cv2.matchTemplate")


def pair_seconds(method: Method) -> tuple[float, int]:
    """The time for all of a default `track` of two frames, and its number of points."""
    roi = (40, 40, WIDTH - 40, HEIGHT - 40)
    work = partial(tiepoint.track, speckle()[:2], method=method, roi=roi, device="cpu", threads=1)
    seconds = cpu_seconds(work, lambda t: check_shift(t.u[1], t.v[1], SHIFT, TOLERANCE[method]))
    return seconds, len(work().x)


def track_beside_yardstick(method: Method) -> Comparison:
    ours, points = pair_seconds(method)
    return Comparison(ours, match_template_seconds(NCC_31) * points, "cv2.matchTemplate, 31, ±15")


def track_beside_pyvale(method: Method) -> Comparison:
    if not PEERS_PYTHON.exists():
        raise UnavailableError("pyvale is not installed; `tools/setup peers` installs it")
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/frames.npy", speckle()[:2])
        script = Path(__file__).with_name("_pyvale.py")
        subprocess.run([PEERS_PYTHON, "-P", script, folder, method], check=True)
        with np.load(f"{folder}/result.npz") as result:
            check_shift(result["u"], result["v"], SHIFT, tolerance=0.05)
            peer = float(result["seconds"]) / result["u"].size
    ours, points = pair_seconds(method)
    return Comparison(ours, peer * points, "pyvale")


def scaling(threads: int) -> Comparison:
    many, one = (WHOLE_FRAME.seconds(wall_seconds, threads=count) for count in (threads, 1))
    return Comparison(many, one, "one thread")


@cache
def fft_seconds(work: Work) -> float:
    windows, subsets = map(np.stack, zip(*windows_and_subsets(work, work.points), strict=True))
    return batched_fft_seconds(windows, subsets, lambda u, v: check_shift(u, v, SHIFT, 1))


def gpu_rows(name: str, work: Work, max_ms: float, peer: str, peer_ms: float) -> list[Row]:
    """With the frame on the GPU, and in page-locked host memory. Results reach the host in both."""

    def measure(place: Callable[[NDArray[Any]], Any]) -> Comparison:
        ours = work.seconds(wall_seconds, place, device="cuda")
        recorded = Comparison(ours, peer_ms / 1e3, peer, recorded=True)
        if work.method != "ncc" or not importlib.util.find_spec("cupy"):
            return recorded
        # The recorded program is tuned for each size, so it stands where it is clearly faster.
        measured = Comparison(ours, fft_seconds(work), peer)
        return recorded if recorded.peer < 0.9 * measured.peer else measured

    transfer = WIDTH * HEIGHT * work.bits / 8 + RESULT_BYTES * work.side**2
    from_host_ms = max_ms + transfer / TRANSFER_BYTES_PER_MS
    return [
        Row(name, "cuda", partial(measure, on_gpu), max_ms=max_ms),
        Row(f"{name}, from host", "cuda", partial(measure, pinned), max_ms=from_host_ms),
    ]


def cpu_row(name: str, min_ratio: float, measure: Callable[..., Comparison], *work: Any) -> Row:
    return Row(name, "cpu", partial(measure, *work), min_ratio=min_ratio)


THREADS = min(tiepoint.machine().threads, 16)
ROWS = [
    cpu_row("NCC 31x31 ±15", 4, ncc_beside_opencv, NCC_31),
    cpu_row("NCC 11x11 ±5", 8, ncc_beside_opencv, NCC_11),
    cpu_row("NCC 101x101 ±50", 2, ncc_beside_opencv, Work("ncc", 101, 50, side=16)),
    cpu_row("normxcorr2 200x200 over 2000x2000", 2, surface_beside_opencv),
    cpu_row("track affine", 3, track_beside_yardstick, "affine"),
    cpu_row("track quadratic", 2, track_beside_yardstick, "quadratic"),
    cpu_row("track affine beside pyvale", 2, track_beside_pyvale, "affine"),
    Row("track quadratic beside pyvale", "cpu", partial(track_beside_pyvale, "quadratic")),
    cpu_row(f"track frame on {THREADS} threads", 0.8 * THREADS, scaling, THREADS),
    *gpu_rows("NCC 31x31 ±15", NCC_31, 0.20, "batched cuFFT", 1.10),
    *gpu_rows("NCC 31x31 ±15, 16-bit", Work("ncc", 31, 15, bits=16), 0.50, "batched cuFFT", 1.10),
    *gpu_rows("NCC 11x11 ±5", NCC_11, 0.05, "batched cuFFT", 0.156),
    *gpu_rows("IC-GN affine 31x31", Work("affine", 31, 0), 0.45, "paDIC, tuned", 1.48),
    *gpu_rows("track frame ±15", WHOLE_FRAME, 0.70, "cuFFT and paDIC", 2.58),
]
