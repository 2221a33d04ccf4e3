"""The commands align, warp and match."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage

SHIFTS = [(0, 0), (3, -2), (-5, 4), (1, 7)]
WORLD = ndimage.gaussian_filter(np.random.default_rng(0).normal(3e4, 3e4, (160, 200)), 2)
FRAMES = np.array([WORLD[20 - v : 140 - v, 20 - u : 180 - u] for u, v in SHIFTS], np.uint16)


def save(frames, name="in.tif"):
    pixel = {"resolution": (4, 4), "metadata": {"unit": "um", "axes": "TYX"}}
    tifffile.imwrite(name, frames, imagej=True, **pixel)


@pytest.fixture(autouse=True)
def stack(run):
    save(FRAMES)


def test_without_options_the_table_is_printed(run, device):
    table = run(f"align in.tif --device {device}").table
    assert (
        ",".join(table.dtype.names)
        == "frame,h00,h01,h02,h10,h11,h12,h20,h21,h22,inliers,rms,status"
    )
    np.testing.assert_allclose(np.c_[table["h02"], table["h12"]], SHIFTS, atol=0.005)


def test_type_and_pixel_size_survive_both_formats(run, device):
    run(f"align in.tif -o a.h5 --extent crop --device {device}")
    with h5py.File("a.h5") as file:
        assert file["data"].dtype == np.uint16
        assert np.abs(file["data"][:] - 1.0 * FRAMES[0, 2:-7, 5:-3]).max() < 30
        assert not file["status"][:].any()
    run("align a.h5 -o a.tif")
    with tifffile.TiffFile("a.tif") as file:
        assert (file.asarray().shape, file.asarray().dtype) == ((4, 111, 152), np.uint16)
        assert file.pages[3].get_resolution(tifffile.RESUNIT.MICROMETER) == pytest.approx((4, 4))


@pytest.mark.parametrize("table", ["t.csv", "t.h5"])
def test_saved_transforms_give_the_same_bytes(run, device, table):
    run(f"align in.tif -o a.tif --transforms {table} --extent pad --plot d.png --device {device}")
    run(f"warp in.tif --transforms {table} -o b.tif --extent pad --device {device}")
    assert Path("a.tif").read_bytes() == Path("b.tif").read_bytes()
    assert tifffile.imread("a.tif").shape == (4, 129, 168)
    with Image.open("d.png") as picture:
        assert picture.mode == "RGB"


def test_bad_frames_keep_their_place_and_are_named(run):
    for n, frame in enumerate([FRAMES[0], 0 * FRAMES[0], FRAMES[0, ::-1], FRAMES[0], FRAMES[3]]):
        tifffile.imwrite(f"f{n}.tif", frame)
    Path("f3.tif").write_bytes(Path("f3.tif").read_bytes()[:500])
    done = run("align f*.tif -o a.tif --transforms t.csv", status=3)
    assert "f2.tif: frame 2 gave no result: weak" in done.stderr
    statuses = [line.split(",")[-1] for line in Path("t.csv").read_text().split()[1:]]
    assert statuses == ["ok", "flat", "weak", "unreadable", "ok"]
    assert json.loads(Path("t.csv.json").read_text())["format_version"] == 1
    with tifffile.TiffFile("a.tif") as file:
        assert [page.tags.valueof("PageName", "ok") for page in file.pages] == statuses
        assert [page.asarray().any() for page in file.pages] == [s == "ok" for s in statuses]
    run("warp f*.tif --transforms t.csv -o b.tif", status=3)
    assert Path("a.tif").read_bytes() == Path("b.tif").read_bytes()


def test_reference_limit_and_mask(run):
    table = run("align in.tif --reference 2 --model translation").table
    np.testing.assert_allclose(table["h02"], [5, 8, 0, 6], atol=0.005)
    assert run("align in.tif --max-shift 5", status=3).table["status"].tolist()[1:3] == [
        "ok",
        "edge",
    ]
    spoilt = FRAMES.copy()
    spoilt[:, :, :100] = FRAMES[0, :, :100]
    save(spoilt, "spoilt.tif")
    tifffile.imwrite("mask.tif", (np.indices(FRAMES.shape[1:])[1] >= 100).astype(np.uint8))
    table = run("align spoilt.tif --mask mask.tif").table
    np.testing.assert_allclose(table["h02"], [0, 3, -5, 1], atol=0.02)


def test_points_go_both_ways(run):
    Path("t.csv").write_text("H00;H01;H02;H10;H11;H12\n1;0;0;0;1;0\n\n0;-1;5;1;0;7\n")
    Path("p.csv").write_text("frame,x,y\n1,10,20\n")
    there = run("warp --transforms t.csv --points p.csv").table
    assert np.c_[there["u"], there["v"]].tolist() == [[0, 0], [-25, -3]]
    back = run("warp --transforms t.csv --points p.csv --inverse").table
    assert back.item() == (1, 0, 13, -5, -3, 25, "ok")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("0,1,0,0,0,1,0", "1 transforms for 4 frames"),
        ("1,1,0,0,0,1,0", "line 2: frame is 1 where 0 is due"),
        ("0,1,2,0,2,4,0", "singular"),
        ("0,1,0,,0,1,0", "lacks a number"),
    ],
)
def test_transforms_that_do_not_fit_are_refused(run, rows, message):
    Path("t.csv").write_text(f"frame,h00,h01,h02,h10,h11,h12\n{rows}\n")
    assert message in run("warp in.tif --transforms t.csv -o a.tif", status=1).stderr
    assert not list(Path().glob("a.tif*"))


def test_wrong_usage_and_inputs_as_outputs(run):
    run("align in.tif --model best", status=2)
    run("align in.tif --reference -1", status=2)
    run("warp in.tif --transforms t.csv", status=2)
    run("align in.tif -o in.tif --force", status=1)
    assert np.array_equal(tifffile.imread("in.tif"), FRAMES)


def test_match_takes_images_or_features(run, device):
    for name, frame in zip("abc", [FRAMES[0], FRAMES[1], FRAMES[1, ::-1]], strict=True):
        tifffile.imwrite(f"{name}.tif", frame)
    found = run(f"match a.tif b.tif --model rigid --plot m.png --device {device}").table
    assert found.dtype.names == ("x1", "y1", "x2", "y2", "distance", "inlier")
    assert found["inlier"].sum() > 100
    assert np.median(found["x2"] - found["x1"]) == pytest.approx(3, abs=0.01)

    run(f"features a.tif -o a.npz --device {device}")
    run(f"match a.npz b.tif --model rigid -o m.csv --plot n.png --device {device}")
    assert np.array_equal(np.genfromtxt("m.csv", delimiter=",", names=True)["x2"], found["x2"])
    assert '"transform"' in Path("m.csv.json").read_text()
    run("match a.tif b.tif --cross-check -o list.txt")
    assert Path("list.txt").read_text().startswith("a.tif b.tif\n")
    assert "chance" in run("match a.tif c.tif --model homography", status=3).stderr
