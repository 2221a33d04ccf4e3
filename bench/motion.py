"""Block motion beside FFmpeg's mestimate and Parboil. `python -m bench.motion` prints accuracy."""

import resource
import shutil
import subprocess
from collections.abc import Callable
from functools import cache, partial
from itertools import cycle
from typing import Any

import numpy as np

import tiepoint

from . import footage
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

EXACT: dict[str, Any] = {"method": "full", "goal": "prediction", "precision": 1}
SEARCHES = {"exact 16x16": EXACT, "exact 41 blocks": EXACT | {"block": "all"}, "pyramid": {}}
MIN_RATIOS = {"exact 16x16": 75, "exact 41 blocks": 25, "pyramid": 40}
PARBOIL_SECONDS = 2.57e-3
# Three floats and a status for each of a 1080p frame's blocks.
RESULT_MS = 13 * 41 * 120 * 68 / TRANSFER_BYTES_PER_MS
FRAME_MS = 1920 * 1080 / TRANSFER_BYTES_PER_MS


@cache
def pair(kind: str) -> footage.Pictures:
    """Two frames of 1080p. Pruning gains most on clean footage, and nothing on noise."""
    if kind == "Sintel":
        return np.pad(footage.clip(data_folder(), "sintel"), ((0, 0), (4, 4), (0, 0)), "edge")
    if kind == "Bunny":
        return np.tile(footage.clip(data_folder(), "bunny")[10:12], (2, 2))[:, :1080, :1920].copy()
    if kind == "noise":
        return np.random.default_rng(1).integers(0, 256, (2, 1080, 1920), np.uint8)
    return footage.layers(1920, 1080, shift=8, noise=2).frames


@cache
def mestimate_seconds(kind: str) -> float:
    """One direction. FFmpeg searches a frame both ways once the next has come, and the first also
    against itself, which costs nothing: so three frames are three searches."""
    if shutil.which("ffmpeg") is None:
        raise UnavailableError("ffmpeg is not installed")

    def seconds(video_filter: str) -> float:
        source = "ffmpeg -v error -f rawvideo -pix_fmt gray -s 1920x1080 -i - -filter_threads 1"
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        command = [*source.split(), "-vf", f"format=yuv420p,{video_filter}", "-f", "null", "-"]
        subprocess.run(command, input=pair(kind)[[0, 1, 0]].tobytes(), check=True)
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before

    return (min(seconds("mestimate=esa:search_param=16") for _ in range(2)) - seconds("null")) / 3


def check_field(frames: footage.Pictures, exact: bool, fields: list[tiepoint.MotionField]) -> None:
    """A row of macroblocks must have the table's least costs, or come close to them."""
    (field,) = fields
    table = tiepoint.SadTable(frames[field.target % 2], frames[field.frame % 2], device="cpu")
    row = table.compute(np.empty((1, *table.shape[1:]), table.dtype), first_row=30)
    least = row[0, :, 0].min(axis=(1, 2))
    found = field.cost[30 * 120 : 31 * 120]
    expect(np.all(found == least) if exact else found.sum() < 1.15 * least.sum(), "wrong costs")


def time_search(
    kind: str,
    search: str,
    timer: Callable[..., float],
    place: Callable[[Any], Any] = np.asarray,
    **options: Any,
) -> float:
    frames = cycle([place(frame) for frame in pair(kind)])
    plan = tiepoint.MotionSearch(next(frames), **SEARCHES[search], **options)
    check = partial(check_field, pair(kind), search != "pyramid")
    return timer(lambda: plan.search(next(frames), copy=False), check)


def on_one_core(kind: str, search: str) -> Comparison:
    ours = time_search(kind, search, cpu_seconds, device="cpu", threads=1)
    return Comparison(ours, mestimate_seconds(kind), "FFmpeg mestimate=esa")


def on_all_cores(search: str) -> Comparison:
    times = (time_search("layers", search, wall_seconds, device="cpu", threads=n) for n in (0, 1))
    return Comparison(next(times), next(times), "tiepoint on one thread")


def vectors_on_gpu(search: str, place: Callable[[Any], Any]) -> Comparison:
    ours = time_search("layers", search, wall_seconds, place, device="cuda")
    return Comparison(ours, PARBOIL_SECONDS, "Parboil's table", recorded=True)


def table_on_gpu() -> Comparison:
    frames = [on_gpu(frame) for frame in pair("layers")]
    table = tiepoint.SadTable(*frames)
    expected = tiepoint.sad(*pair("layers"), device="cpu")
    out, wanted = on_gpu(np.zeros_like(expected)), on_gpu(expected)

    def compute() -> Any:
        table.load(*frames)
        return table.compute(out)

    ours = wall_seconds(compute, lambda found: expect((found == wanted).all(), "wrong table"))
    return Comparison(ours, PARBOIL_SECONDS, "Parboil", recorded=True)


ROWS = [
    *(
        Row(f"motion {search}, {kind}", "cpu", partial(on_one_core, kind, search), min_ratio=ratio)
        for search, ratio in MIN_RATIOS.items()
        for kind in ("Sintel", "Bunny", "layers", "noise")
    ),
    *(
        Row(f"motion {search}, all threads", "cpu", partial(on_all_cores, search))
        for search in SEARCHES
    ),
    Row("motion SAD table, every row", "cuda", table_on_gpu, max_ms=0.40),
    Row(
        "motion exact 41 blocks",
        "cuda",
        partial(vectors_on_gpu, "exact 41 blocks", on_gpu),
        max_ms=0.15 + RESULT_MS,
    ),
    Row(
        "motion exact 41 blocks, from host",
        "cuda",
        partial(vectors_on_gpu, "exact 41 blocks", pinned),
        max_ms=0.15 + RESULT_MS + FRAME_MS,
    ),
    Row("motion exact 16x16", "cuda", partial(vectors_on_gpu, "exact 16x16", on_gpu)),
    Row("motion pyramid", "cuda", partial(vectors_on_gpu, "pyramid", on_gpu)),
]


def print_accuracy() -> None:
    print(f"RubberWhale, 8x8: {footage.rubber_whale_error(data_folder()):.3f} px")
    for name in ("foreman", "cisco", "bunny"):
        frames = footage.clip(data_folder(), name)
        for goal in ("prediction", "motion"):
            psnr = tiepoint.motion(frames, goal=goal, target="previous", predict=True).psnr
            print(f"{name}, goal {goal}: {np.mean(np.asarray(psnr)):.2f} dB")
    for shift in (3, 30, 100, 200):
        scene = footage.layers(1920, 1080, shift=shift, noise=2)
        field = tiepoint.motion(scene.frames, block=8)[0]
        errors = np.linalg.norm(field.flow() - scene.flow, axis=2)
        wrong = errors.reshape(-1, 8, 240, 8).min(axis=(1, 3)).ravel() > 2
        print(
            f"layers, {shift} px: median {np.median(errors[scene.visible]):.2f} px, "
            f"{np.mean(errors[scene.visible] > 3):.1%} over 3 px; {field.ok.mean():.0%} ok, "
            f"of which {wrong[field.ok].mean():.1%} wrong"
        )


if __name__ == "__main__":
    print_accuracy()
