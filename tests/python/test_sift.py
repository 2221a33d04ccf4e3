"""SIFT from Python, beside OpenCV's, and on real images."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree

import tiepoint


@pytest.fixture(scope="module")
def image():
    sizes = (3, 7, 16)
    layers = [tiepoint.synth(width=320, height=240, speckle_size=s, seed=s)[0] for s in sizes]
    return np.mean(layers, axis=0).astype(np.uint8)


def assert_same(first, second):
    for name, values in first.columns().items():
        assert_array_equal(second.columns()[name], values)


def unit(descriptors):
    return descriptors / np.linalg.norm(descriptors, axis=1, keepdims=True)


def ratio_matches(first, second):
    """Rows of each, by an exact search and Lowe's ratio of 0.8."""
    a, b = first.descriptors.astype(np.float32), second.descriptors.astype(np.float32)
    squares = (b * b).sum(axis=1) - 2 * a @ b.T
    rows, nearest = np.arange(len(a)), squares.argmin(axis=1)
    least = squares[rows, nearest]
    squares[rows, nearest] = np.inf
    own = (a * a).sum(axis=1)
    kept = least + own < 0.64 * (squares.min(axis=1) + own)
    return first[kept], second[nearest[kept]]


def test_agrees_with_opencv(image, device):
    found = cv2.SIFT_create(enable_precise_upscale=True).detectAndCompute(image, None)
    theirs = tiepoint.Features.from_opencv(*found)
    ours = tiepoint.sift(image, range=(0, 255), device=device)
    assert len(ours) == pytest.approx(len(theirs), rel=0.2)
    distance, _ = KDTree(np.c_[ours.x, ours.y]).query(np.c_[theirs.x, theirs.y])
    assert np.mean(distance < 0.5) > 0.85

    a, b = ratio_matches(theirs, ours)
    assert np.sum(np.hypot(a.x - b.x, a.y - b.y) < 1) > 0.8 * len(theirs)
    assert np.median(np.abs(a.angle - b.angle)) < 0.05
    assert np.median(a.scale / b.scale) == pytest.approx(1, abs=0.05)

    described = tiepoint.sift(image, found[0], device=device)
    cosines = np.sum(unit(described.descriptors) * unit(theirs.descriptors), axis=1)
    assert np.median(cosines) > 0.99


def test_opencv_can_describe_and_draw_our_keypoints(image):
    ours = tiepoint.sift(image)
    keypoints, descriptors = ours.to_opencv()
    _, theirs = cv2.SIFT_create(enable_precise_upscale=True).compute(image, keypoints)
    assert np.median(np.sum(unit(descriptors) * unit(theirs), axis=1)) > 0.99
    assert cv2.drawKeypoints(image, keypoints, None).shape == (240, 320, 3)
    back = tiepoint.Features.from_opencv(keypoints, descriptors)
    for name, values in ours.columns().items():
        assert_allclose(back.columns()[name], values, atol=1e-5)


def test_oxford_pairs_match_at_least_as_well_as_with_opencv(oxford, device):
    correct, precision = oxford(lambda: tiepoint.Sift(device=device), device)
    assert correct >= 7084
    assert precision >= 0.85


def test_a_plans_results_survive_later_calls_from_any_thread(image, device):
    plan = tiepoint.Sift(device=device, max_features=200)
    frames = [np.roll(image, 7 * i, axis=1) for i in range(8)]
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(plan.detect, frames))
    assert plan.device.startswith(device)
    for frame, features in zip(frames, results, strict=True):
        assert_same(features, tiepoint.sift(frame, device=device)[:200])
    assert_same(plan.describe(frames[0], results[0]), pickle.loads(pickle.dumps(results[0])))
    with pytest.raises(tiepoint.InputError, match="320x240"):
        plan.detect(image.T)


def test_colour_strides_and_masked_arrays(image, device):
    plain = tiepoint.sift(image, device=device)
    assert_same(plain, tiepoint.sift(np.dstack([image] * 3), device=device))
    assert_same(plain, tiepoint.sift(np.asfortranarray(image), device=device))
    hidden = np.broadcast_to(np.arange(320) < 100, image.shape)
    assert tiepoint.sift(np.ma.masked_array(image, hidden), device=device).x.min() > 100
    assert tiepoint.sift(image, mask=hidden, device=device).x.max() < 100


def test_rows_of_numbers_are_keypoints(image, device):
    found = tiepoint.sift(image, device=device)
    rows = np.c_[found.x, found.y, found.scale, found.angle]
    assert_array_equal(tiepoint.sift(image, rows, device=device).descriptors, found.descriptors)
    assert np.isfinite(tiepoint.sift(image, [[50, 60, 2]], device=device).angle).all()
    with pytest.raises(tiepoint.InputError, match=r"shape \(1, 2\)"):
        tiepoint.sift(image, [[50, 60]])


def test_no_keypoints_or_no_descriptors_give_empty_arrays(image, device):
    blank = tiepoint.sift(np.zeros((40, 40)), device=device)
    assert blank.descriptors.shape == (0, 128)
    assert blank.to_opencv()[0] == []
    bare = tiepoint.sift(image, descriptors=False, max_features=9, device=device)
    assert bare.descriptors.shape == (9, 0)
    assert tuple(bare.columns()) == bare.COLUMNS
    with pytest.raises(tiepoint.OptionError, match="layers is 9"):
        tiepoint.Sift(layers=9)
