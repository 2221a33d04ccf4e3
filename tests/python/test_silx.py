"""One script, run with tiepoint.silx and with silx itself on whatever OpenCL device there is."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import ndimage

from tiepoint import silx

SCRIPT = """
import pickle, sys
reference, moved = pickle.load(sys.stdin.buffer)
aligner = sift.LinearAlign(reference, devicetype="CPU")
first, second = aligner.sift.keypoints(reference), aligner.sift(moved)
pairs = sift.MatchPlan(devicetype="CPU").match(first, second)
pickle.dump((first, pairs, aligner.align(moved, return_all=True)), open(sys.argv[1], "wb"))
"""

NOISE = np.random.default_rng(0).normal(size=(200, 240))
REFERENCE = ndimage.gaussian_filter(NOISE, 3).astype(np.float32)
# In (y, x), as silx has them.
MATRIX, OFFSET = np.array([[1.01, 0.03], [-0.02, 0.99]]), np.array([-6.5, 4.2])
MOVED = ndimage.affine_transform(
    REFERENCE, np.linalg.inv(MATRIX), -np.linalg.inv(MATRIX) @ OFFSET, mode="mirror"
)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    def run(import_line):
        path = tmp_path_factory.mktemp("silx") / "results"
        subprocess.run(
            [sys.executable, "-c", import_line + SCRIPT, path],
            input=pickle.dumps((REFERENCE, MOVED)),
            # PoCL 3 loses silx's kernels when it reads them from its cache.
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "POCL_KERNEL_CACHE": "0"},
            check=True,
        )
        return pickle.loads(path.read_bytes())

    return run("from tiepoint import silx as sift"), run("from silx.opencl import sift")


def test_keypoints_follow_silxs_conventions(results):
    (ours, _, _), (theirs, _, _) = results
    assert (type(ours), ours.dtype) == (type(theirs), theirs.dtype)
    a, b = silx.MatchPlan().match(ours, theirs).T
    assert len(a) > 0.7 * len(theirs)
    assert np.median(np.hypot(a.x - b.x, a.y - b.y)) < 0.05
    assert np.median(np.abs(a.scale / b.scale - 1)) < 0.02
    assert np.percentile(np.abs(a.angle - b.angle), 75) < 0.1


def test_matches_have_the_same_form(results):
    (_, ours, _), (_, theirs, _) = results
    assert (type(ours), ours.dtype, ours.shape[1]) == (type(theirs), theirs.dtype, 2)
    assert 0.7 < len(ours) / len(theirs) < 1.5
    ends = MATRIX @ [ours[:, 0].y, ours[:, 0].x] + OFFSET[:, np.newaxis]
    assert np.percentile(np.hypot(*(ends - [ours[:, 1].y, ours[:, 1].x])), 90) < 1


def test_alignment_agrees_and_is_closer(results):
    (_, _, ours), (_, _, theirs) = results
    assert ours.keys() == theirs.keys()
    for name, truth, limit in (("matrix", MATRIX, 1e-4), ("offset", OFFSET, 0.01)):
        assert np.abs(ours[name] - truth).max() < limit
        assert np.abs(theirs[name].squeeze() - truth).max() < 50 * limit
    assert (ours["result"].shape, ours["result"].dtype) == (REFERENCE.shape, theirs["result"].dtype)
    assert np.abs(ours["result"] - REFERENCE)[20:-20, 20:-20].max() < 0.01 * REFERENCE.std()


def test_the_other_options():
    aligner = silx.LinearAlign(REFERENCE, extra=(3, 5))
    padded = aligner.align(np.roll(REFERENCE, 4, axis=1), shift_only=True, relative=True)
    np.testing.assert_allclose(padded[13:-13, 15:-15], REFERENCE[10:-10, 10:-10], atol=1e-3)
    assert aligner.align(np.zeros_like(REFERENCE)) is None

    left = np.indices(REFERENCE.shape)[1] < 100
    keypoints = silx.SiftPlan(REFERENCE.shape, np.float32).keypoints(REFERENCE)
    pairs = silx.MatchPlan(roi=left).match(keypoints, keypoints, raw_results=True)
    assert pairs[:, 1].tolist() == np.flatnonzero(keypoints.x < 99.5).tolist()
