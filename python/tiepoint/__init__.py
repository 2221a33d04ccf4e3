"""Measures where things in one image went in the next, on the CPU or the GPU.

x is the column and y the row, and (0, 0) is the centre of the top-left pixel. What lies at (x, y)
in the reference is found at (x + u, y + v).
"""

from . import _core
from ._errors import DeviceError, Error, FileError, InputError, OptionError
from ._features import Features, read_features
from ._frames import Frames, open
from ._machine import Gpu, Machine, machine
from ._motion import Motion, MotionField, MotionSearch, SadTable, motion, sad
from ._sift import Sift, sift
from ._synth import Specimen, synth
from ._track import FrameTracks, Tracker, Tracks, normxcorr2, track

__version__ = _core.version()
__all__ = [
    "DeviceError",
    "Error",
    "Features",
    "FileError",
    "FrameTracks",
    "Frames",
    "Gpu",
    "InputError",
    "Machine",
    "Motion",
    "MotionField",
    "MotionSearch",
    "OptionError",
    "SadTable",
    "Sift",
    "Specimen",
    "Tracker",
    "Tracks",
    "machine",
    "motion",
    "normxcorr2",
    "open",
    "read_features",
    "sad",
    "sift",
    "synth",
    "track",
]
