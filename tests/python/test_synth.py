import inspect
import pickle

import numpy as np
import pytest
from scipy import ndimage

import tiepoint


def test_is_a_sequence_of_frames(device):
    specimen = tiepoint.synth(width=40, height=30, frames=3, shift=(2, -1), device=device)
    stack = np.asarray(specimen)
    assert stack.shape == (3, 30, 40)
    assert stack.dtype == np.uint8
    np.testing.assert_allclose(specimen[-1][:-2, 4:], stack[0, 2:, :-4], atol=1)
    assert len(specimen[1:]) == 2
    with pytest.raises(IndexError):
        specimen[3]


def test_truth_undoes_the_motion(device):
    specimen = tiepoint.synth(
        type=np.float32,
        speckle_size=5,
        stretch=(0.03, -0.01),
        rotation=2,
        sine=(0.5, 1),
        hole_radius=20,
        device=device,
    )
    y, x = np.ogrid[120:220:7, 120:400:7]
    u, v = specimen.truth(1, x, y)
    assert u.shape == v.shape == (15, 40)
    found = ndimage.map_coordinates(specimen[1], [y + v, x + u], order=5)
    np.testing.assert_allclose(found, specimen[0][y, x], atol=0.01)
    assert np.isnan(specimen.truth(1, 255, 255)).all()


def test_pickles_as_its_options():
    specimen = tiepoint.synth(width=16, noise=2, seed=7, device="cpu")
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(specimen))[1], specimen[1])
    assert repr(specimen) == "synth(width=16, noise=2, seed=7, device='cpu')"


def test_help_shows_the_defaults():
    parameters = inspect.signature(tiepoint.synth).parameters
    assert parameters["contrast"].default == 40
    assert parameters["device"].default == "auto"


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"noise": -1}, tiepoint.OptionError, "noise is -1"),
        ({"type": "int64"}, ValueError, "type is 'int64'"),
        ({"device": "gpu"}, tiepoint.OptionError, "device is 'gpu'"),
        ({"device": "cuda:99"}, tiepoint.DeviceError, "cuda:99 cannot be used"),
        ({"threads": -1}, tiepoint.OptionError, "threads is -1"),
        ({"shift": 3}, TypeError, "shift cannot be the int 3"),
        ({"width": 2.5}, TypeError, "width cannot be the float 2.5"),
        ({"colour": True}, TypeError, "no option 'colour'"),
    ],
)
def test_a_wrong_option_is_named(options, error, message):
    with pytest.raises(error, match=message):
        tiepoint.synth(**options)
