"""CuPy and PyTorch arrays, which go in through DLPack."""

import numpy as np
import pytest

import tiepoint

pytestmark = pytest.mark.skipif(not tiepoint.machine().gpus, reason="there is no GPU")

STACK = np.asarray(tiepoint.synth(frames=3, noise=1, shift=(1.3, -0.6), device="cpu"))
# A tenth of a second, for which a stream is kept busy before it writes a frame.
DELAY_CYCLES = 200_000_000


@pytest.fixture(scope="module")
def expected():
    return tiepoint.track(STACK, device="cuda")


@pytest.fixture(params=["cupy", "torch"])
def to_gpu(request):
    library = pytest.importorskip(request.param)
    return library.asarray if request.param == "cupy" else lambda a: library.asarray(a).cuda()


def test_gpu_arrays_give_the_same_results(to_gpu, expected):
    stack = to_gpu(STACK)
    strided = to_gpu(STACK.repeat(2, axis=2))[:, :, ::2]
    for frames in (stack, list(stack), iter(stack), strided):
        tracks = tiepoint.track(frames)
        assert tracks.device == "cuda:0"
        np.testing.assert_array_equal(tracks.u, expected.u)


def test_a_mask_may_be_on_the_gpu(to_gpu):
    mask = STACK[0] >= 0
    mask[:, :256] = False
    tracks = tiepoint.track(STACK[:2], mask=to_gpu(mask), points=[(99, 99), (400, 99)])
    assert tracks.status[1].tolist() == ["invalid", "ok"]


def test_a_wrong_device_or_type_is_named(to_gpu):
    with pytest.raises(tiepoint.InputError, match="on cuda:0 but the device is cpu"):
        tiepoint.Tracker(to_gpu(STACK[0]), device="cpu")
    with pytest.raises(tiepoint.InputError, match="64-bit samples"):
        tiepoint.Tracker(to_gpu(STACK[0].astype(np.int64)))


def test_waits_for_pytorchs_current_stream(expected):
    torch = pytest.importorskip("torch")
    stack = torch.asarray(STACK).cuda()
    tracker = tiepoint.Tracker(stack[0])
    for stream, job in (
        (torch.cuda.default_stream(), lambda late: tracker.track(late[1]).u),
        (torch.cuda.Stream(), lambda late: tiepoint.track(late).u[1]),
    ):
        late = torch.zeros_like(stack)
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            torch.cuda._sleep(DELAY_CYCLES)
            np.testing.assert_array_equal(job(late.copy_(stack)), expected.u[1])


def test_waits_for_cupys_current_stream(expected):
    cupy = pytest.importorskip("cupy")
    stack = cupy.asarray(STACK)
    tracker = tiepoint.Tracker(stack[0])
    late = cupy.zeros_like(stack[1])
    spin = f"for (long long t = clock64(); clock64() - t < {DELAY_CYCLES};);"
    delay = cupy.RawKernel(f'extern "C" __global__ void delay() {{ {spin} }}', "delay")
    cupy.cuda.runtime.deviceSynchronize()
    with cupy.cuda.Stream(non_blocking=True):
        delay((1,), (1,), ())
        late[...] = stack[1]
        np.testing.assert_array_equal(tracker.track(late).u, expected.u[1])


def test_normxcorr2_takes_gpu_arrays(to_gpu):
    image = to_gpu(STACK[0])
    surface = tiepoint.normxcorr2(image[20:60, 30:70], image, mode="valid")
    assert np.unravel_index(surface.argmax(), surface.shape) == (20, 30)
