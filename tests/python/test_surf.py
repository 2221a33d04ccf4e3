"""SURF from Python, beside OpenCV's recorded results, and on real images."""

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scipy.spatial import KDTree

import tiepoint

pytestmark = pytest.mark.usefixtures("with_surf")


@pytest.fixture(scope="module")
def image():
    layers = [tiepoint.synth(width=320, height=240, speckle_size=s, seed=s)[0] for s in (5, 9, 16)]
    return np.mean(layers, axis=0).astype(np.uint8)


@pytest.fixture(scope="module")
def reference(data):
    """OpenCV's keypoints of an image, and the folder of both."""
    folder = data / "features/surf_reference"
    rows = np.loadtxt(folder / "keypoints.csv", delimiter=",", skiprows=1)
    return [cv2.KeyPoint(*row[:5], int(row[5]), int(row[6])) for row in rows], folder


def test_finds_opencvs_keypoints(reference, device):
    keypoints, folder = reference
    theirs = tiepoint.Features.from_opencv(keypoints, detector="surf")
    ours = tiepoint.surf(folder / "image.png", hessian_threshold=400, range=(0, 255), device=device)
    tree = KDTree(np.c_[ours.x, ours.y, ours.scale])
    near = ours[tree.query(np.c_[theirs.x, theirs.y, theirs.scale])[1]]
    found = np.hypot(near.x - theirs.x, near.y - theirs.y) < 0.5
    turned = np.abs(np.angle(np.exp(1j * (near.angle - theirs.angle))))
    print(f"{found.mean():.1%} found among {len(ours)}, turned by {np.median(turned):.4f}")
    assert found.mean() >= 0.95
    assert len(ours) == pytest.approx(len(theirs), rel=0.01)
    assert_allclose(near.response[found], theirs.response[found], rtol=1e-3)
    assert_array_equal(near.laplacian[found], theirs.laplacian[found])
    assert np.median(turned) < 0.03


@pytest.mark.parametrize(
    ("name", "options"),
    [("desc64", {}), ("desc128", {"extended": True}), ("desc64_upright", {"upright": True})],
)
def test_describes_as_opencv_does(reference, device, name, options):
    keypoints, folder = reference
    ours = tiepoint.surf(folder / "image.png", keypoints, device=device, **options)
    cosines = np.sum(ours.descriptors * np.load(folder / f"{name}.npy"), axis=1)
    print(f"{name}: the median cosine is {np.median(cosines):.4f}, the least {cosines.min():.4f}")
    assert np.median(cosines) >= 0.98


def test_oxford_pairs_match_at_least_as_well_as_with_opencv(oxford, device):
    correct, precision = oxford(lambda: tiepoint.Surf(device=device), device)
    assert correct >= 9938
    assert precision >= 0.71


def test_matching_by_sign_compares_only_like_with_like(image, device):
    first, second = (tiepoint.surf(turned, device=device) for turned in (image, np.rot90(image)))
    plain = tiepoint.match(image, np.rot90(image), detector="surf", device=device)
    signed = tiepoint.match(first, second, laplacian=True, model="rigid", device=device)
    assert len(signed.x1) >= len(plain.x1) > 0.8 * len(first)
    assert_array_equal(first.laplacian[signed.index1], second.laplacian[signed.index2])
    assert_array_equal(signed.x2, second.x[signed.index2])
    assert np.all(np.diff(signed.index1) > 0)
    assert_allclose(signed.fit.transform, [[0, 1, 0], [-1, 0, 319], [0, 0, 1]], atol=0.01)
    with pytest.raises(tiepoint.InputError, match="no sign of the Laplacian"):
        tiepoint.match(image, image, laplacian=True)
    with pytest.raises(tiepoint.InputError, match="one detector for both"):
        tiepoint.match(tiepoint.surf(image, extended=True), image)
    with pytest.raises(tiepoint.OptionError, match="orb"):
        tiepoint.match(image, image, detector="orb")


def test_aligns_a_frame_that_turned_far(image, device):
    turned = ndimage.rotate(image, 70, reshape=False, mode="reflect")
    found = tiepoint.align([image, turned], detector="surf", device=device)
    assert found.ok.all()
    h = found.transform[1]
    assert np.degrees(np.arctan2(h[0, 1], h[0, 0])) == pytest.approx(70, abs=0.02)


@pytest.mark.parametrize("extension", ["csv", "h5", "npz"])
def test_files_keep_the_floats_and_the_signs(image, tmp_path, extension):
    features = tiepoint.surf(image, max_features=50)
    features.save(tmp_path / f"a.{extension}")
    columns = tiepoint.read_features(tmp_path / f"a.{extension}").columns()
    assert list(columns) == list(features.columns())
    for name, values in features.columns().items():
        assert_array_equal(columns[name], values)


def test_converts_to_opencv_and_back(image):
    ours = tiepoint.surf(image, extended=True)
    keypoints, descriptors = ours.to_opencv()
    assert (keypoints[0].size, keypoints[0].class_id) == (7.5 * ours.scale[0], ours.laplacian[0])
    back = tiepoint.Features.from_opencv(keypoints, descriptors, detector="surf").columns()
    for name, values in ours.columns().items():
        assert_allclose(back[name], values, atol=1e-5)


def test_opencvs_sizes_are_surfs_wherever_the_keypoints_came_from(image, tmp_path):
    given = tiepoint.surf(image, [(100, 100, 4)])
    given.save(tmp_path / "a.npz")
    for features in (given, tiepoint.read_features(tmp_path / "a.npz")):
        assert_array_equal(features.laplacian, [0])
        assert features.to_opencv()[0][0].size == 30
    assert tiepoint.Features.from_opencv(*given.to_opencv()).scale[0] == 4
    assert tiepoint.sift(image, tiepoint.surf(image)).laplacian is None


def test_keypoints_without_a_class_are_not_taken_for_bright_blobs(image):
    found = tiepoint.surf(image)
    plain = [cv2.KeyPoint(*keypoint.pt, keypoint.size) for keypoint in found.to_opencv()[0]]
    with pytest.raises(tiepoint.InputError, match="no sign of the Laplacian"):
        tiepoint.match(tiepoint.surf(image, plain), found, laplacian=True)


def test_no_keypoints_come_in_the_usual_arrays():
    none = tiepoint.surf(np.zeros((50, 50), np.uint8))
    assert (none.descriptors.dtype, none.descriptors.shape) == (np.float32, (0, 64))
    assert none.laplacian.shape == (0,)


def test_descriptors_of_given_keypoints_are_not_matched_with_sifts(image):
    sift = tiepoint.sift(image, max_features=50)
    surf = tiepoint.surf(image, sift, extended=True)
    for pair in ((sift, surf), (surf, sift)):
        with pytest.raises(tiepoint.InputError, match="one detector for both"):
            tiepoint.match(*pair)
    blank = tiepoint.surf(np.zeros_like(image), sift, extended=True)
    assert len(tiepoint.match(blank, tiepoint.surf(image, extended=True))) == 0
