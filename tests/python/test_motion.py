"""motion, MotionSearch and sad."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal

import tiepoint
from bench import footage

EXACT = {"method": "full", "goal": "prediction", "precision": 1}


@pytest.fixture(scope="module")
def clip():
    return np.stack(list(tiepoint.synth(width=80, height=56, frames=4, shift=(1.5, -2))))


@given(
    st.tuples(st.integers(1, 40), st.integers(1, 40)),
    st.integers(1, 20),
    st.sampled_from([1, 8, 10, 16]),
)
def test_the_table_and_the_exact_search_equal_numpy(device, shape, search, bits):
    random = np.random.default_rng([*shape, search])
    reference, current = random.integers(0, 2**bits, (2, *shape)).astype(
        "u1" if bits <= 8 else "u2"
    )
    moved = sliding_window_view(np.pad(reference.astype(int), search, "edge"), shape)
    differences = abs(moved - current)
    for axis in (2, 3):
        differences = np.add.reduceat(differences, range(0, shape[axis - 2], 16), axis)
    table = tiepoint.sad(reference, current, search=search, device=device)
    assert_array_equal(table[:, :, 0], differences.transpose(2, 3, 0, 1))
    field = tiepoint.motion([current, reference], search=search, device=device, **EXACT)[0]
    assert_array_equal(field.cost.reshape(field.grid), differences.min(axis=(0, 1)))


def test_a_series_and_a_stream_agree(clip, device):
    options = {"block": 8, "target": "both", "distance": 2, "predict": True, "device": device}
    whole = tiepoint.motion(clip, **options)
    assert_array_equal([whole.frame, whole.target], [[0, 2, 1, 3], [2, 0, 3, 1]])
    assert_array_equal(np.median(whole.u, axis=1), [3, -3, 3, -3])
    assert whole.grid == (7, 10)
    assert_array_equal(whole.prediction + whole.residual, clip[whole.frame])

    search = tiepoint.MotionSearch(clip[0], **options)
    streamed = [field for frame in clip[1:] for field in search.search(frame)]
    for one, other in zip(streamed, whole, strict=True):
        assert (one.frame, one.psnr, one.cut) == (other.frame, other.psnr, False)
        assert_array_equal(one.flow(), other.flow())
        assert_array_equal(one.status, other.status)
    assert set(search.skip()[0].status) == {"unreadable"}


def test_any_layout_and_colour_give_the_same_vectors(clip, device):
    expected = tiepoint.motion(clip, device=device)
    for frames in (
        np.asfortranarray(clip),
        np.stack([clip] * 3, -1),
        clip[:, ::-1].copy()[:, ::-1],
    ):
        assert_array_equal(tiepoint.motion(frames, device=device).cost, expected.cost)


def test_a_lone_frame_has_no_fields(clip):
    result = tiepoint.motion(clip[:1])
    assert len(result) == len(result.columns()["u"]) == 0


def test_a_table_comes_in_parts(clip, device):
    table = tiepoint.SadTable(clip[2], clip[3], search=3, device=device)
    table.load(clip[0], clip[1])
    part = table.compute(np.empty((2, *table.shape[1:]), table.dtype), first_row=1)
    assert_array_equal(part, tiepoint.sad(clip[0], clip[1], search=3)[1:3])
    for wrong in (part.astype("u4"), part[:, ::-1], part[..., :1], part[0]):
        with pytest.raises(tiepoint.InputError, match="out must be"):
            table.compute(wrong)


def test_no_python_object_is_made_without_the_gil():
    """Python's debugging allocator aborts where Python 3.12 would crash."""
    calls = "t.sad(a, a); t.motion([a, a], predict=True)[0].flow(); t.MotionSearch(a).search(a)"
    script = f"import numpy, tiepoint as t; a = numpy.ones((9, 9), 'u1'); {calls}"
    environment = os.environ | {"PYTHONMALLOC": "debug", "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


def test_wrong_calls_are_named(clip):
    with pytest.raises(tiepoint.OptionError, match="block is '0'"):
        tiepoint.motion(clip, block=0)
    with pytest.raises(tiepoint.InputError, match="frame 1: the frame is 80x56 float32"):
        tiepoint.motion([clip[0], clip[1].astype("f4")])


@pytest.mark.parametrize(("shift", "noise"), [(3, 1), (30, 3), (110, 1)])
def test_follows_layers_that_hide_each_other(device, shift, noise):
    scene = footage.layers(640, 480, shift=shift, noise=noise, seed=shift)
    field = tiepoint.motion(scene.frames, block=8, device=device)[0]
    errors = np.linalg.norm(field.flow() - scene.flow, axis=2)
    assert np.median(errors[scene.visible]) < 0.2
    # Which layer a flat area belongs to cannot be known.
    textured = np.kron(scene.frames[0].reshape(60, 8, 80, 8).std(axis=(1, 3)), np.ones((8, 8))) > 5
    assert np.mean(errors[scene.visible & textured] > 3) < 0.04
    wrong = errors.reshape(60, 8, 80, 8).min(axis=(1, 3)).ravel() > 2
    assert wrong[field.ok].mean() < 0.03


def test_endpoint_error_on_rubber_whale(data, device):
    assert footage.rubber_whale_error(data, device=device) <= 0.20


@pytest.mark.parametrize(("name", "least"), [("foreman", 33.0), ("cisco", 29.9), ("bunny", 42.3)])
def test_prediction_psnr(data, device, name, least):
    options = {"goal": "prediction", "target": "previous", "predict": True, "device": device}
    assert tiepoint.motion(footage.clip(data, name), **options).psnr.mean() >= least


def test_least_costs_of_parboils_pictures(data, device):
    result = tiepoint.motion(
        footage.clip(data, "foreman"), block="all", target="previous", device=device, **EXACT
    )
    assert (result.cost[0, :99].sum(), result.cost.sum()) == (108917, 650770)


@pytest.mark.parametrize("bar", [np.s_[:, :, :40], np.s_[:, :, -48:], np.s_[:, :24]])
def test_black_bars_do_not_hide_a_cut(bar):
    scenes = [tiepoint.synth(width=192, height=128, frames=2, seed=seed) for seed in (1, 2)]
    frames = np.stack([frame // 8 + 150 for scene in scenes for frame in scene])
    frames[bar] = 16
    assert tiepoint.motion(frames).cut.tolist() == [False, True, False]
