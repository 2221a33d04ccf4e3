"""cpcorr against a slow model of MATLAB's rules, and against MATLAB's own results."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

import tiepoint


def half_away(value, decimals=0):
    return np.sign(value) * np.floor(np.abs(value) * 10**decimals + 0.5) / 10**decimals


def model(guess, point, moving, fixed, c, decimals):
    def box(image, centre, half):
        x, y = half_away(centre).astype(int) - 1
        return image[max(y - half, 0) : y + half + 1, max(x - half, 0) : x + half + 1].astype(float)

    template, window = box(moving, guess, c), box(fixed, point, 2 * c)
    if template.size < (2 * c + 1) ** 2 or window.size < (4 * c + 1) ** 2:
        return guess
    pieces = sliding_window_view(np.pad(window, 2 * c), template.shape)
    norms = pieces.std(axis=(2, 3)) * template.std()
    products = (pieces * (template - template.mean())).mean(axis=(2, 3))
    surface = np.divide(products, norms, out=np.zeros_like(norms), where=norms > 0)
    x, y = np.unravel_index(np.abs(surface.T).argmax(), surface.shape)
    offset, height = np.array([x, y], float) - 3 * c, surface[y, x]
    if np.abs(offset).max() < 3 * c:

        def terms(x, y):
            return np.stack([1 + 0 * x, x, y, x * y, x * x, y * y], axis=-1)

        dy, dx = np.mgrid[-1:2, -1:2].reshape(2, 9)
        a = np.linalg.lstsq(terms(dx, dy), surface[y + dy, x + dx], rcond=None)[0]
        top = np.linalg.solve([[2 * a[4], a[3]], [a[3], 2 * a[5]]], -a[1:3])
        if np.abs(top).max() <= 1:
            top = half_away(top, decimals)
            offset, height = offset + top, terms(*top) @ a
    if abs(height) < 0.5 or np.abs(offset).max() > c - 1:
        return guess
    return half_away(guess) - offset + point - half_away(point)


@given(
    c=st.integers(2, 8),
    decimals=st.sampled_from([0, 1, 3]),
    seed=st.integers(0, 99),
    kind=st.sampled_from(["uint8", "uint16", "float32", "inverted"]),
)
def test_it_follows_matlabs_rules(device, c, decimals, seed, kind):
    fixed, moving = tiepoint.synth(width=90, height=80, noise=8, shift=(1.3, -0.6), seed=seed)
    if kind == "inverted":
        moving = 255 - moving
    elif kind != "uint8":
        fixed, moving = ((image.astype(kind) + 60000) for image in (fixed, moving))
    random = np.random.default_rng(seed)
    points = random.integers(6, 150, (12, 2)) / 2
    guesses = points + random.uniform(-2, 2, points.shape)
    found = tiepoint.cpcorr(
        guesses, points, moving, fixed, corrsize=c, decimals=decimals, device=device
    )
    wanted = [
        model(*pair, moving, fixed, c, decimals) for pair in zip(guesses, points, strict=True)
    ]
    np.testing.assert_allclose(found, wanted, rtol=0, atol=1e-9)


def test_every_point_equals_matlabs(data, device):
    folder = data / "dic/matlab_cpcorr_shear"
    grid, valid = (
        np.stack([np.loadtxt(folder / f"{name}{axis}.dat") for axis in "xy"], axis=-1)
        for name in ("grid_", "valid")
    )
    found = grid
    for frame in (1, 2):
        images = folder / f"inum000{frame}.tif", folder / "inum0000.tif"
        found, status = tiepoint.cpcorr(
            half_away(found), half_away(grid), *images, return_status=True, device=device
        )
        np.testing.assert_allclose(found, valid[:, frame - 1], rtol=0, atol=1e-6)
        assert status[1] == ["weak", "edge"][frame - 1]


def test_colour_is_the_rounded_mean_of_the_channels(device):
    pairs = [list(tiepoint.synth(width=64, height=64, shift=(0.4, 1), seed=s)) for s in range(3)]
    colour = np.moveaxis(pairs, 0, -1)
    grey = half_away(colour.mean(axis=-1)).astype(np.uint8)
    options = {"method": "cpcorr", "subset": 11, "decimals": 3, "device": device}
    tracks = tiepoint.track(colour, **options)
    assert tracks.ok.all()
    np.testing.assert_array_equal(tracks.u, tiepoint.track(grey, **options).u)


def test_a_point_outside_its_image_is_an_error():
    image = tiepoint.synth(width=64, height=64)[0]
    with pytest.raises(tiepoint.InputError, match=r"fixed point 0 is \(0, 30\), outside"):
        tiepoint.cpcorr([30, 30], [0, 30], image, image)
