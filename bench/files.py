"""Reading a stack, beside tifffile and h5py."""

import tempfile
from collections import deque
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import tiepoint

from .harness import Comparison, Row, cpu_seconds, expect, needs


def speckle_stack() -> Any:
    """Ten 12-bit frames of 1024x1024."""
    specimen = tiepoint.synth(
        width=1024, height=1024, type="uint16", level=2000, contrast=500, noise=10, device="cpu"
    )
    return np.stack([specimen[0]] * 10)


def compare(path: Path, stack: Any, peer: Any, peer_name: str) -> Comparison:
    """Both sides open the file and take its frames one at a time."""

    def check(last: Any) -> None:
        expect(np.array_equal(last, stack[-1]), "the last frame differs")

    def ours() -> Any:
        return deque(tiepoint.open(path, threads=1), maxlen=1).pop()

    return Comparison(cpu_seconds(ours, check), cpu_seconds(peer, check), peer_name)


def read_tiff(compression: str | None) -> Comparison:
    tifffile = needs("tifffile")
    stack = speckle_stack()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "stack.tif")
        tifffile.imwrite(path, stack, compression=compression)

        def peer() -> Any:
            with tifffile.TiffFile(path) as file:
                return deque((page.asarray(maxworkers=1) for page in file.pages), maxlen=1).pop()

        return compare(path, stack, peer, "tifffile")


def read_hdf5(compression: str | None) -> Comparison:
    h5py = needs("h5py")
    stack = speckle_stack()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "stack.h5")
        with h5py.File(path, "w") as file:
            chunks = (1, *stack.shape[1:])
            file.create_dataset("data", data=stack, chunks=chunks, compression=compression)

        def peer() -> Any:
            with h5py.File(path) as file:
                return deque(file["data"], maxlen=1).pop()

        return compare(path, stack, peer, "h5py")


ROWS = [
    Row("read TIFF, uncompressed", "cpu", partial(read_tiff, None)),
    Row("read TIFF, deflate", "cpu", partial(read_tiff, "zlib")),
    Row("read TIFF, LZW", "cpu", partial(read_tiff, "lzw")),
    Row("read HDF5, uncompressed", "cpu", partial(read_hdf5, None)),
    Row("read HDF5, gzip", "cpu", partial(read_hdf5, "gzip")),
]
