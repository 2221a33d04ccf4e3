"""Block motion vectors, and the table of block differences."""

import threading
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import ImageLike, as_image, is_on_gpu
from ._errors import InputError
from ._frames import FramesLike, PathLike, as_image_or_file, as_series, mask_for
from ._options import DeviceOptions, configure, shows_options
from ._results import ResultWithStatus

_BLOCK_COLUMNS = ("left", "top", "width", "height")
_MEASURED_COLUMNS = ("u", "v", "cost", "status_code")


class MotionOptions(DeviceOptions, total=False):
    method: Literal["pyramid", "full"]
    block: Literal[16, 8, 4, "all"]
    search: int
    precision: Literal[4, 2, 1]
    goal: Literal["motion", "prediction"]
    target: Literal["next", "previous", "both"]
    distance: int
    cost: Literal["sad", "satd"]
    penalty: float
    peak: float | None
    mask: ImageLike | PathLike | None


class SadOptions(DeviceOptions, total=False):
    search: int


@dataclass(repr=False, eq=False)
class _Vectors(ResultWithStatus):
    COLUMNS = ("frame", "target", *_BLOCK_COLUMNS, "u", "v", "cost", "status")

    left: NDArray[np.int32]
    top: NDArray[np.int32]
    width: NDArray[np.int32]
    height: NDArray[np.int32]
    u: NDArray[np.float32]
    v: NDArray[np.float32]
    cost: NDArray[np.float32]
    prediction: NDArray[Any] | None
    residual: NDArray[Any] | None

    @property
    def grid(self) -> tuple[int, int] | None:
        """The (rows, columns) to which an axis of blocks can be reshaped; None for "all"."""
        rows, columns = np.count_nonzero(self.left == 0), np.count_nonzero(self.top == 0)
        return (int(rows), int(columns)) if rows * columns == len(self.left) else None


@dataclass(repr=False, eq=False)
class MotionField(_Vectors):
    """The vectors from one frame to its target: as in `Motion`, without the axis of fields."""

    frame: int
    target: int
    cut: bool
    psnr: float | None

    def flow(self) -> NDArray[np.float32]:
        """Shape (height, width, 2): u and v of the smallest block over each pixel."""
        return _core.dense_flow([self.left, self.top, self.width, self.height], self.u, self.v)


@dataclass(repr=False, eq=False)
class Motion(_Vectors):
    """Each block of `frame` is found moved by (u, v) in frame `target`.

    Indexing gives one `MotionField`.

    Attributes:
        frame, target: Shape (fields,). The frames' numbers.
        cut: Shape (fields,). Whether the scene changes between the two.
        left, top, width, height: Shape (blocks,). By size, the largest first, and then in rows.
            Blocks at the right and bottom are cut to the picture.
        u, v: Shape (fields, blocks). In pixels; NaN only where a frame was unreadable.
        cost: The SAD or SATD at that vector, in the frames' grey levels.
        status, ok: How far each vector can be trusted, and whether its status is "ok".
        prediction, residual: Shape (fields, height, width), with `predict`. Each frame rebuilt from
            its target, and the frame less that.
        psnr: Shape (fields,), with `predict`. In decibels.
        source: Each frame's file.
        device: The device that did the work.
    """

    frame: NDArray[np.intp]
    target: NDArray[np.intp]
    cut: NDArray[np.bool_]
    psnr: NDArray[np.float64] | None
    device: str
    source: list[str] = field(repr=False)

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, index: int) -> MotionField:
        def part(name: str) -> Any:
            values = getattr(self, name)
            if name in _BLOCK_COLUMNS or values is None:
                return values
            return values[index].item() if values.ndim == 1 else values[index]

        return MotionField(**{column.name: part(column.name) for column in fields(MotionField)})

    def _column(self, name: str) -> NDArray[Any]:
        values = super()._column(name)
        return values[:, np.newaxis] if name in ("frame", "target") else values


class _Collector:
    """Makes MotionFields of the extension's, which all share one copy of the blocks' places."""

    def __init__(self, predict: bool) -> None:
        self._predict = predict
        self.blocks: dict[str, Any] = {}

    def collect(
        self, search: _core.MotionSearch, found: _core.MotionField, copy: bool
    ) -> MotionField:
        if not self.blocks:
            for name in _BLOCK_COLUMNS:
                self.blocks[name] = getattr(found, name)(search).copy()
                self.blocks[name].flags.writeable = False
        views = {name: getattr(found, name)(search) for name in _MEASURED_COLUMNS}
        prediction, residual, psnr = search.predict(found) if self._predict else (None, None, None)
        return MotionField(
            **self.blocks,
            **({name: view.copy() for name, view in views.items()} if copy else views),
            prediction=prediction,
            residual=residual,
            frame=found.frame,
            target=found.target,
            cut=found.cut,
            psnr=psnr,
        )


def _native(options: MotionOptions, image: Any) -> _core.MotionOptions:
    return configure(_core.MotionOptions(), options, mask=mask_for(image))


def _stacked(found: list[MotionField], predict: bool) -> dict[str, Any]:
    """The arrays of a Motion that have an axis of fields, in their types even if there is none."""
    types = {"frame": np.intp, "target": np.intp, "cut": np.bool_, "status_code": np.uint8}
    predicted = ("prediction", "residual", "psnr")
    columns: dict[str, Any] = dict.fromkeys(predicted)
    for name in ("frame", "target", "cut", *_MEASURED_COLUMNS, *(predicted if predict else ())):
        columns[name] = np.array([getattr(one, name) for one in found], types.get(name))
        if not found and name in _MEASURED_COLUMNS:
            columns[name] = np.empty((0, 0), types.get(name, np.float32))
    return columns


@shows_options(MotionOptions, _core.MotionOptions())
def motion(
    frames: FramesLike, /, *, predict: bool = False, **options: Unpack[MotionOptions]
) -> Motion:
    """Find where the blocks of each frame are in the next.

    A frame that cannot be read gives a warning, and the status "unreadable". The result holds all
    fields; `MotionSearch` takes a video of any length in constant memory.

    Args:
        frames: A video or other paths as for `open`, a stack of shape (frames, height, width), or
            any iterable of images. Images may have a last axis of colours, and be on a GPU.
        predict: Also rebuild each frame from its target, with the residual and the PSNR.
        method: "pyramid" goes from reduced pictures to the full size, and follows up to 16 times
            the search range. "full" tries every position in the range.
        block: The blocks' side, or "all" for H.264's 41 partitions of each 16x16 macroblock.
        search: Pixels each way that are searched exhaustively, up to 512.
        precision: Steps to a pixel.
        goal: "motion" gives a coherent field of true motion, "prediction" the least residual.
        target: Where each frame's blocks are looked for.
        distance: How many frames away the target is.
        cost: The sum of absolute differences, or half that after a 4x4 Hadamard transform.
        penalty: Grey levels added to each pixel's difference for each pixel of |u| + |v|.
        peak: The PSNR's peak signal. By default the largest value of the bit depth.
        mask: Shape (height, width), or a file. Only pixels that are non-zero here count.
        device: "cpu", "cuda" or "cuda:N". "auto" takes a GPU if the frames are on it or the job
            repays its start-up.
        threads: CPU threads; 0 for all.
    """
    series = as_series(frames)
    native = _native(options, series)
    collector = _Collector(predict)
    found: list[MotionField] = []
    shared: dict[str, Any] = {"source": []}

    def keep(
        search: _core.MotionSearch, frame: _core.Frame, new: Sequence[_core.MotionField]
    ) -> None:
        found.extend(collector.collect(search, one, copy=True) for one in new)
        shared["source"].append(frame.source)
        shared["device"] = search.device()
        if frame.error:
            warnings.warn(frame.error, stacklevel=3)

    _core.motion(series, native, keep)
    blocks = collector.blocks or {name: np.empty(0, np.int32) for name in _BLOCK_COLUMNS}
    return Motion(**shared, **blocks, **_stacked(found, predict))


class MotionSearch:
    """Takes a first frame, and then finds the motion to each further one as it arrives.

    The options are those of `motion`. Images have the shape (height, width), or a last axis of
    colours, and may be on a GPU. Calls on one search take turns; separate searches run at once.
    """

    @shows_options(MotionOptions, _core.MotionOptions())
    def __init__(
        self,
        first: ImageLike | PathLike,
        /,
        *,
        predict: bool = False,
        **options: Unpack[MotionOptions],
    ) -> None:
        self._search = _core.MotionSearch(as_image_or_file(first), _native(options, first))
        self._collector = _Collector(predict)
        self._lock = threading.Lock()

    def search(self, frame: ImageLike | PathLike, *, copy: bool = True) -> list[MotionField]:
        """The fields between this frame and the one `distance` earlier.

        There is none at first, and then one, or two for the target "both". The frame's memory may
        be reused as soon as this returns. With `copy=False` the results are read-only views of the
        search's own arrays, which the next call overwrites.
        """
        image = as_image_or_file(frame)
        with self._lock:
            return self._collected(self._search.search(image), copy)

    def skip(self) -> list[MotionField]:
        """Count a frame that was lost: the blocks of its fields are "unreadable"."""
        with self._lock:
            return self._collected(self._search.skip(), copy=True)

    @property
    def device(self) -> str:
        """The device in use: "cpu" or "cuda:N"."""
        return self._search.device()

    def _collected(self, found: list[_core.MotionField], copy: bool) -> list[MotionField]:
        return [self._collector.collect(self._search, one, copy) for one in found]

    def __repr__(self) -> str:
        return f"MotionSearch(on {self.device})"


class SadTable:
    """Holds two pictures, and computes any rows of the table that `sad` returns whole.

    Attributes:
        shape, dtype: Those of the whole table.
        device: The device in use: "cpu" or "cuda:N".
    """

    @shows_options(SadOptions, _core.SadOptions())
    def __init__(
        self,
        reference: ImageLike | PathLike,
        current: ImageLike | PathLike,
        **options: Unpack[SadOptions],
    ) -> None:
        native = configure(_core.SadOptions(), options)
        self._table = _core.SadTable(as_image_or_file(reference), as_image_or_file(current), native)
        self._lock = threading.Lock()
        self.shape = tuple(self._table.shape())
        self.dtype = np.dtype(self._table.type())
        self.device = self._table.device()

    def load(self, reference: ImageLike | PathLike, current: ImageLike | PathLike) -> None:
        """Replace the pictures by others of the same size and type."""
        pictures = as_image_or_file(reference), as_image_or_file(current)
        with self._lock:
            self._table.load(*pictures)

    def compute(self, out: Any = None, first_row: int = 0) -> Any:
        """Fill `out`, which may be on the GPU, with as many rows of macroblocks as it holds.

        Without it, a new array gets all rows from `first_row` on.
        """
        if out is None:
            out = np.empty((max(self.shape[0] - first_row, 0), *self.shape[1:]), self.dtype)
        if getattr(out, "ndim", None) != len(self.shape):
            raise InputError(f"out must be an array with the table's axes, {self.shape}")
        with self._lock:
            self._table.compute(first_row, as_image(out) if is_on_gpu(out) else out)
        return out


@shows_options(SadOptions, _core.SadOptions())
def sad(
    reference: ImageLike | PathLike, current: ImageLike | PathLike, **options: Unpack[SadOptions]
) -> NDArray[np.unsignedinteger[Any]]:
    """The sum of absolute differences of every block of `current` at every shift in `reference`.

    The result has the shape (rows, columns, 41, 2 search + 1, 2 search + 1): the 16x16 macroblocks,
    their partitions, v and u. The partitions are one 16x16, two 16x8, two 8x16, four 8x8, eight
    8x4, eight 4x8 and sixteen 4x4, by width and height, each size in rows. It is uint16 for 8-bit
    pictures and uint32 for 16-bit ones, and takes 729 MB at 1080p; `SadTable` gives it in parts.

    Args:
        reference, current: Shape (height, width), with 8 or 16-bit samples. The reference's borders
            repeat outwards.
        search: The largest shift in pixels.
        device: "auto", "cpu", "cuda" or "cuda:N".
        threads: CPU threads; 0 for all.
    """
    table: NDArray[np.unsignedinteger[Any]] = SadTable(reference, current, **options).compute()
    return table
