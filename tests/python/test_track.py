import _thread
import gc
import inspect
import os
import pickle
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tiepoint
from tiepoint._arrays import as_image

SPECIMEN = tiepoint.synth(
    width=200, height=160, frames=4, noise=1, shift=(1.3, -0.6), stretch=(0.01, 0), device="cpu"
)
STACK = np.asarray(SPECIMEN)
ROI = (40, 40, 160, 120)


def assert_same(tracks, expected, atol=0):
    np.testing.assert_array_equal(tracks.status, expected.status)
    np.testing.assert_allclose([tracks.u, tracks.v], [expected.u, expected.v], rtol=0, atol=atol)


@pytest.fixture(scope="module")
def plain(device):
    return tiepoint.track(STACK, roi=ROI, device=device)


@pytest.fixture
def folder(tmp_path):
    for number, frame in enumerate(STACK):
        cv2.imwrite(tmp_path / f"{number}.png", frame)
    return tmp_path


def test_finds_the_true_motion(plain, device):
    assert plain.grid == (9, 13)
    assert plain.u.shape == plain.zncc.shape == plain.status.shape == (4, 9 * 13)
    assert plain.device.startswith(device)
    assert (plain.status == "ok").all()
    for frame in plain.frame:
        truth = SPECIMEN.truth(frame, plain.x, plain.y)
        np.testing.assert_allclose([plain.u[frame], plain.v[frame]], truth, rtol=0, atol=0.015)


def test_results_are_a_table_that_prints_and_pickles(plain):
    columns = pickle.loads(pickle.dumps(plain)).columns()
    assert ",".join(columns) == "frame,point,x,y,u,v,zncc,sigma,status"
    row = [column[117 * 2 + 14] for column in columns.values()]
    assert row[:5] == [2, 14, 50, 50, plain.u[2, 14]]
    assert "u=float32[4, 117]" in repr(plain)


def test_every_kind_of_frames_gives_the_same(plain, device, folder):
    def one_reused_buffer():
        buffer = np.empty_like(STACK[0])
        for frame in STACK:
            buffer[...] = frame
            yield buffer

    files = sorted(folder.iterdir())
    opened = tiepoint.open(folder)
    for frames in (list(STACK), SPECIMEN, one_reused_buffer(), folder, iter(files), opened):
        assert_same(tiepoint.track(frames, roi=ROI, device=device), plain)


LAYOUTS = {
    "fortran": np.asfortranarray,
    "reversed": lambda stack: stack[:, ::-1, ::-1].copy()[:, ::-1, ::-1],
    "strided": lambda stack: stack.repeat(2, axis=2)[:, :, ::2],
    "read-only colour": lambda stack: np.broadcast_to(stack[..., None], (*stack.shape, 3)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_is_read_in_place(plain, device, layout):
    stack = LAYOUTS[layout](STACK)
    assert np.shares_memory(as_image(stack[0]), stack)
    assert_same(tiepoint.track(stack, roi=ROI, device=device), plain, atol=1e-3)


@pytest.mark.parametrize("dtype", ["i2", ">u2", "u4", "i8", "f2", "f4", "f8"])
def test_any_sample_type_is_taken(plain, device, dtype):
    assert_same(tiepoint.track(STACK.astype(dtype), roi=ROI, device=device), plain, atol=1e-3)


def test_masks_and_masked_arrays_leave_pixels_out(device):
    hidden = np.zeros(STACK.shape, bool)
    hidden[..., :80] = True
    options = {"points": [(50, 80), (140.5, 80.25)], "device": device}
    for tracks in (
        tiepoint.track(STACK, mask=~hidden[0], **options),
        tiepoint.track(np.ma.masked_array(STACK, hidden), **options),
    ):
        assert tracks.grid is None
        assert tracks.status[-1].tolist() == ["invalid", "ok"]
        assert np.isnan(tracks.u[-1, 0])


def test_an_unreadable_file_warns_and_tracking_goes_on(plain, device, folder):
    os.truncate(folder / "2.png", 500)
    with pytest.warns(UserWarning, match=r"2\.png"):
        tracks = tiepoint.track(folder, roi=ROI, device=device)
    assert tracks.status[:, 0].tolist() == ["ok", "ok", "unreadable", "ok"]
    assert tracks.source[3].endswith("3.png")
    np.testing.assert_allclose(tracks.u[3], plain.u[3], atol=2e-3)


def test_a_tracker_gives_the_same_frame_by_frame(plain, device):
    tracker = tiepoint.Tracker(STACK[0], roi=ROI, device=device)
    results = [tracker.latest, *map(tracker.track, STACK[1:])]
    assert [result.frame for result in results] == [0, 1, 2, 3]
    np.testing.assert_array_equal([result.u for result in results], plain.u)
    assert (tracker.skip().status == "unreadable").all()


def test_views_of_results_keep_their_tracker_alive(plain, device):
    u = tiepoint.Tracker(STACK[0], roi=ROI, device=device).track(STACK[1], copy=False).u
    gc.collect()
    assert not u.flags.writeable
    np.testing.assert_array_equal(u, plain.u[1])


def test_a_tracker_keeps_no_frame(device):
    frames = [STACK[0].copy(), STACK[1].copy()]
    alive = [weakref.ref(frame) for frame in frames]
    tracker = tiepoint.Tracker(frames.pop(0), device=device)
    tracker.track(frames.pop())
    assert [frame() for frame in alive] == [None, None]


def test_threads_may_share_a_tracker(plain, device):
    tracker = tiepoint.Tracker(STACK[0], roi=ROI, device=device)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(tracker.track, [STACK[1]] * 20))
    assert sorted(result.frame for result in results) == list(range(1, 21))
    np.testing.assert_allclose([result.u for result in results] - plain.u[1], 0, atol=2e-3)


def test_ctrl_c_stops_an_endless_series(device):
    threading.Timer(0.1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        tiepoint.track(cycle(STACK), roi=ROI, device=device)


def test_an_error_in_a_generator_reaches_the_caller(device):
    def failing():
        yield from STACK
        raise ConnectionError("the camera is gone")

    with pytest.raises(ConnectionError, match="camera"):
        tiepoint.track(failing(), device=device)


@pytest.mark.parametrize(
    ("frames", "options", "error", "message"),
    [
        (STACK, {"subset": 30}, tiepoint.OptionError, "subset is 30"),
        (STACK, {"method": "best"}, tiepoint.OptionError, "method is 'best'"),
        (STACK, {"roi": (1, 2)}, TypeError, "roi cannot be"),
        (STACK, {"points": [1, 2, 3]}, tiepoint.InputError, r"points has the shape \(3,\)"),
        (STACK, {"points": []}, ValueError, "point"),
        (STACK, {"subset": 201}, tiepoint.InputError, "201"),
        (STACK[0], {}, tiepoint.InputError, r"shape \(160, 200\)"),
        (7, {}, tiepoint.InputError, "type int"),
        ([], {}, tiepoint.InputError, "frame"),
        ([STACK[0], None], {}, tiepoint.InputError, "NoneType"),
        ([STACK[0], STACK[1, 0]], {}, tiepoint.InputError, "frame 1: .*1-dimensional"),
        ([STACK[0], STACK[1, 1:]], {}, tiepoint.InputError, "200x159"),
        (STACK * 1j, {}, tiepoint.InputError, "complex128"),
        ("missing.tif", {}, tiepoint.FileError, r"missing\.tif"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(frames, options, error, message):
    with pytest.raises(error, match=message):
        tiepoint.track(frames, **options)


def test_help_shows_the_defaults():
    for function in (tiepoint.track, tiepoint.Tracker):
        assert "method='affine', subset=31, step=10" in str(inspect.signature(function))


@given(
    size=st.tuples(st.integers(3, 70), st.integers(3, 70)),
    corner=st.tuples(st.integers(0, 90), st.integers(0, 130)),
    dtype=st.sampled_from([np.uint8, np.float32]),
)
def test_normxcorr2_agrees_with_opencv(device, size, corner, dtype):
    (height, width), (top, left) = size, corner
    rng = np.random.default_rng([*size, *corner])
    image = rng.integers(0, 256, (160, 200)).astype(dtype)
    template = image[top : top + height, left : left + width]

    valid = tiepoint.normxcorr2(template, image, mode="valid", device=device)
    expected = cv2.matchTemplate(image, template, cv2.TM_CCOEFF_NORMED)
    np.testing.assert_allclose(valid, expected, atol=2e-4, strict=True)
    assert np.unravel_index(valid.argmax(), valid.shape) == corner

    full = tiepoint.normxcorr2(template, image, device=device)
    assert full.shape == (160 + height - 1, 200 + width - 1)
    np.testing.assert_allclose(full[height - 1 : 160, width - 1 : 200], valid, atol=1e-4)


def test_real_fine_speckle_shifted_exactly_has_little_bias(data, device):
    image = cv2.imread(data / "dic/sample12_open_hole/oht_cfrp_00.tiff", cv2.IMREAD_GRAYSCALE)
    phase = np.exp(-2j * np.pi * 0.17 * np.fft.fftfreq(image.shape[1]))
    shifted = np.fft.ifft(np.fft.fft(image) * phase).real
    tracks = tiepoint.track([image, shifted], subset=27, roi=(60, 60, 330, 440), device=device)
    assert (tracks.status == "ok").all()
    assert np.sqrt(np.mean((tracks.u[1] - 0.17) ** 2 + tracks.v[1] ** 2)) < 0.008
