"""Files of features: our own, other tools', and damaged ones."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import tiepoint


def random_features(count=20, length=128, dtype=np.uint8, seed=0):
    random = np.random.default_rng(seed)
    fields = random.uniform(0.1, [900, 900, 9, 6.2, 1], (count, 5)).astype(np.float32)
    return tiepoint.Features(*fields.T, random.uniform(0, 255, (count, length)).astype(dtype))


@given(
    extension=st.sampled_from(["csv", "h5", "npz", "NPZ"]),
    count=st.integers(0, 30),
    length=st.sampled_from([0, 1, 64, 128]),
    dtype=st.sampled_from([np.uint8, np.float32]),
    root=st.booleans(),
)
def test_our_formats_keep_everything(tmp_path_factory, extension, count, length, dtype, root):
    path = tmp_path_factory.mktemp("features") / f"a.{extension}"
    features = replace(random_features(count, length, dtype), root=root)
    features.save(path)
    back = tiepoint.read_features(path)
    assert back.root == root
    assert back.descriptors.dtype == (dtype if count * length else np.uint8)
    assert back.columns().keys() == features.columns().keys()
    assert_array_equal(list(back.columns().values()), list(features.columns().values()))


def test_numpy_reads_our_archives_and_we_read_numpys(tmp_path):
    features = random_features()
    features.save(tmp_path / "ours.npz")
    with np.load(tmp_path / "ours.npz") as archive:
        assert_array_equal(archive["descriptors"], features.descriptors)
        assert_array_equal(archive["scale"], features.scale)
        assert json.loads(archive["json"].item())["format_version"] == 1

    descriptors = np.asfortranarray(features.descriptors, np.float64)
    arrays = {"x": np.arange(20), "y": features.y, "scale": features.scale}
    np.savez_compressed(tmp_path / "theirs.npz", **arrays, descriptors=descriptors)
    back = tiepoint.read_features(tmp_path / "theirs.npz")
    assert_array_equal(back.x, np.arange(20))
    assert_array_equal(back.descriptors, features.descriptors, strict=True)
    assert np.isnan(back.angle).all()


def test_lowes_format_has_rows_first_and_angles_that_turn_the_other_way(tmp_path):
    features = random_features()
    features.save(tmp_path / "a.key")
    numbers = np.array((tmp_path / "a.key").read_text().split(), float)
    assert_array_equal(numbers[:2], [20, 128])
    rows = numbers[2:].reshape(20, 132)
    angle = np.angle(np.exp(-1j * features.angle))
    assert_allclose(rows[:, :4], np.c_[features.y, features.x, features.scale, angle], atol=1e-4)
    back = tiepoint.read_features(tmp_path / "a.key")
    assert_array_equal(back.x, features.x)
    assert_allclose(back.angle, features.angle, atol=1e-6)
    assert_array_equal(back.descriptors, features.descriptors)
    assert not back.root


def test_colmaps_format_has_half_pixels_and_takes_the_root_once(tmp_path):
    features = random_features()
    features.save(tmp_path / "a.png.txt")
    rows = np.loadtxt(tmp_path / "a.png.txt", skiprows=1)
    frames = np.c_[features.x + 0.5, features.y + 0.5, features.scale, features.angle]
    assert_allclose(rows[:, :4], frames, atol=1e-4)
    shares = features.descriptors / features.descriptors.sum(axis=1, keepdims=True)
    assert_allclose(rows[:, 4:], 512 * np.sqrt(shares), atol=0.501)

    back = tiepoint.read_features(tmp_path / "a.png.txt")
    assert back.root
    assert_allclose(back.x, features.x, atol=1e-4)
    back.save(tmp_path / "b.txt")
    assert_array_equal(np.loadtxt(tmp_path / "b.txt", skiprows=1)[:, 4:], rows[:, 4:])


def test_a_table_needs_only_places_and_scales(tmp_path):
    (tmp_path / "a.txt").write_text("Spots\n\nScale;Y (px);X (px)\n2,5;20;10\n")
    features = tiepoint.read_features(tmp_path / "a.txt")
    assert (features.x[0], features.y[0], features.scale[0]) == (10, 20, 2.5)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.key", "", "must start with the number"),
        ("a.key", "2000000000 2\n1 2 3 0\n5 6\n", "ends after 1 of its 2000000000"),
        ("a.key", "1 2\n1 2 3 0\n5 six\n", "line 3"),
        ("a.txt", "1 2\n1 2 3 0 5 6\n1 2 3 0 5 6\n", "more than the 1 keypoints"),
        ("a.csv", "x,y\n1,2\n", "scale"),
        ("a.csv", "x,y,scale\n1,2,0\n", "keypoint 0 has x 1, y 2, scale 0"),
        ("a.csv", "x,y,scale,d0,d2\n1,2,3,4,5\n", "d2 but not d1"),
        ("a.csv", "x,y,scale,d0,d1\n1,2,3,4,\n", "value 1 of descriptor 0"),
        ("a.npz", "x,y,scale\n", "not an .npz"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(tiepoint.FileError, match=f"{name}.*{cause}"):
        tiepoint.read_features(tmp_path / name)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"y": [1, 2, 3]}, "y must have one axis"),
        ({"scale": ["a", "b"]}, "scale must hold"),
        ({"descriptors": np.zeros((3, 8))}, "for each of the 2 keypoints"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(tmp_path, change, cause):
    np.savez(tmp_path / "a.npz", **{"x": [1, 2], "y": [1, 2], "scale": [1, 2], **change})
    with pytest.raises(tiepoint.FileError, match=cause):
        tiepoint.read_features(tmp_path / "a.npz")


def test_a_damaged_archive_is_refused(tmp_path):
    random_features().save(tmp_path / "a.npz")
    damaged = bytearray((tmp_path / "a.npz").read_bytes())
    damaged[2000] ^= 1
    (tmp_path / "a.npz").write_bytes(damaged)
    with pytest.raises(tiepoint.FileError, match="descriptors is damaged"):
        tiepoint.read_features(tmp_path / "a.npz")


def test_saving_loses_nothing(tmp_path):
    features = random_features()
    features.save(tmp_path / "a.npz")
    with pytest.raises(tiepoint.FileError, match="exists"):
        features[:3].save(tmp_path / "a.npz")
    features[:3].save(tmp_path / "a.npz", force=True)
    with pytest.raises(tiepoint.OptionError, match="plain descriptors"):
        replace(features, root=True).save(tmp_path / "a.key")
    with pytest.raises(tiepoint.OptionError, match="128 bytes"):
        random_features(length=64).save(tmp_path / "a.txt")
    with pytest.raises(tiepoint.InputError, match="one row for each"):
        replace(features, x=features.x[:5]).save(tmp_path / "a.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["a.npz"]
