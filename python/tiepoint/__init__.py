"""Measures where things in one image went in the next, on the CPU or the GPU.

x is the column and y the row, and (0, 0) is the centre of the top-left pixel. What lies at (x, y)
in the reference is found at (x + u, y + v).
"""

from . import _core
from ._align import Aligner, Alignment, Alignments, align, read_transforms, warp
from ._cpcorr import cpcorr
from ._errors import DeviceError, Error, FileError, InputError, OptionError
from ._features import Features, read_features
from ._frames import Frames, open
from ._machine import Gpu, Machine, machine
from ._match import Fit, Matches, NeighbourSearch, fit, match
from ._motion import Motion, MotionField, MotionSearch, SadTable, motion, sad
from ._sift import Sift, sift
from ._specimen import Speckle, polygon_mask, read_mask, speckle
from ._strain import Gauges, Strain, StrainMeter, strain
from ._surf import Surf, surf
from ._synth import Specimen, synth
from ._track import FrameTracks, Tracker, Tracks, normxcorr2, track

__version__ = _core.version()
__all__ = [
    "Aligner",
    "Alignment",
    "Alignments",
    "DeviceError",
    "Error",
    "Features",
    "FileError",
    "Fit",
    "FrameTracks",
    "Frames",
    "Gauges",
    "Gpu",
    "InputError",
    "Machine",
    "Matches",
    "Motion",
    "MotionField",
    "MotionSearch",
    "NeighbourSearch",
    "OptionError",
    "SadTable",
    "Sift",
    "Specimen",
    "Speckle",
    "Strain",
    "StrainMeter",
    "Surf",
    "Tracker",
    "Tracks",
    "align",
    "cpcorr",
    "fit",
    "machine",
    "match",
    "motion",
    "normxcorr2",
    "open",
    "polygon_mask",
    "read_features",
    "read_mask",
    "read_transforms",
    "sad",
    "sift",
    "speckle",
    "strain",
    "surf",
    "synth",
    "track",
    "warp",
]
