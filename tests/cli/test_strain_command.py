"""Strain, polygon masks, advice and the DIC scripts' files, through the command."""

import json
import os
import re
import subprocess
from pathlib import Path

import meshio
import numpy as np
import pytest

import tiepoint

STRAINS = ["exx", "eyy", "exy", "e1", "e2", "von_mises"]
SLIT = "x,y,hole\n0,79,1\n120,79,1\n120,80,1\n0,80,1\n"


@pytest.fixture
def frames(run):
    run("synth -o frames.tif --width 200 --height 160 --frames 3 --stretch 0.01,0 --noise 1")
    Path("slit.csv").write_text(SLIT)
    return "frames.tif"


@pytest.mark.parametrize("name", ["tracks.csv", "tracks.h5"])
def test_saved_tracks_give_the_strain_of_the_run_with_its_mask_and_scale(run, frames, name):
    options = "--mask slit.csv --pixel-size 20 --unit um"
    direct = run("track", frames, options, "--strain --plot direct.png").table
    run("track", frames, options, "-o", name)
    Path("slit.csv").unlink()
    saved = run("strain", name, "--plot saved.png").table
    assert saved.dtype.names == ("frame", "point", "x", "y", *STRAINS, "status", "x_um", "y_um")
    for column in STRAINS:
        np.testing.assert_array_equal(saved[column], direct[column])
    np.testing.assert_array_equal(saved["status"], direct["strain_status"])
    np.testing.assert_array_equal(tiepoint.strain(name).exy.ravel(), saved["exy"].astype("f4"))
    assert np.nanmedian(saved["exx"][saved["frame"] == 2]) == pytest.approx(0.0202, abs=1e-4)
    assert all(tiepoint.open(plot)[0].std() > 10 for plot in ("direct.png", "saved.png"))


def test_gauges(run, frames):
    run("track", frames, "-o tracks.csv")
    gauges = "--gauge 40,80,160,80 --gauge 100,30,100,130"
    table = run("strain tracks.csv --measure hencky --pixel-size 0.5 --plot g.png", gauges).table
    assert table.dtype.names == ("frame", "gauge", "length", "strain", "status", "length_mm")
    np.testing.assert_allclose(table["strain"], np.log([1, 1, 1.01, 1, 1.02, 1]), atol=2e-4)
    np.testing.assert_allclose(table["length_mm"][:2], [60, 50])
    assert tiepoint.open("g.png")[0].std() > 10


def test_a_new_pixel_size_keeps_the_unit_of_the_tracks(run, frames):
    run("track", frames, "--pixel-size 20 --unit um -o tracks.csv")
    gauge = "strain tracks.csv --gauge 40,80,140,80"
    assert run(gauge, "--pixel-size 25").table["length_um"][0] == 2500
    assert run(gauge, "--unit um").table["length_um"][0] == 2000
    assert run(gauge, "--pixel-size 0.02 --unit mm").table["length_mm"][0] == 2
    assert "the tracks' pixel is 20 um" in run(gauge, "--unit mm", status=2).stderr


def test_options_of_strain_are_not_ignored(run, frames):
    for option in ("--measure hencky", "--window 7"):
        assert "needs --strain" in run("track", frames, option, status=2).stderr


def test_vtk_holds_the_table(run, frames):
    run("track", frames, "--mask slit.csv --pixel-size 0.5 -o tracks.csv")
    run("strain tracks.csv -o field.vtk")
    series = json.loads(Path("field.vtk.series").read_text())["files"]
    assert series == [{"name": f"field_000{n}.vtk", "time": n} for n in range(3)]
    mesh, strain = meshio.read("field_0002.vtk"), tiepoint.strain("tracks.csv")
    np.testing.assert_array_equal(mesh.points[:, 0], strain.x / 2)
    np.testing.assert_array_equal(mesh.point_data["exx"].ravel(), strain.exx[2])
    moved = mesh.point_data["displacement"][strain.ok[2], 0]
    np.testing.assert_allclose(moved, 0.01 * (strain.x[strain.ok[2]] - 99.5), atol=0.03)
    quads = mesh.cells_dict["quad"]
    assert len(quads) > 100
    assert strain.ok[2][quads].all()
    assert (np.ptp(mesh.points[quads, :2], axis=1) == 5).all()
    assert "exists" in run("strain tracks.csv -o field.vtk", status=1).stderr


def test_rows_may_be_missing_or_in_another_order(run, frames):
    header, *rows = run("track", frames).stdout.splitlines()
    count = len(rows) // 3
    Path("edited.csv").write_text("\n".join([header, *rows[: 2 * count], *rows[:-count:-1]]))
    strain = tiepoint.strain("edited.csv")
    assert strain.status[2, 0] == "invalid"
    np.testing.assert_allclose(strain.exx[2, 1:], 0.0202, atol=1e-3)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("SUBSET_ID,COORDINATE_X,DISPLACEMENT_X\n0,1,2", "no line names the columns frame, point"),
        ("", "it has no rows"),
        ("0,0,5,5,0,0\n1,0,5,5,1,1\n0,1,9,9,0,0", "sort the rows by frame"),
        ("0,0,5,5,0,0\n0,1,9,9,0,0\n1,0,6,6,1,1", "must be its place in the reference"),
        ("0,0,5,5,0,0\n0,1,9,9,0,0\n1,2,6,6,1,1", "point 2 is not in the first frame"),
        ("0,0,5,5,0,0\n0,0,9,9,0,0", "point 0 is twice"),
        ("0.5,0,5,5,0,0", "frame is 0.5"),
    ],
)
def test_tracks_from_elsewhere_are_refused(run, rows, message):
    Path("other.csv").write_text(rows if "ID" in rows else "frame,point,x,y,u,v\n" + rows)
    with pytest.raises(tiepoint.FileError, match=message):
        tiepoint.strain("other.csv")
    if rows.count("\n") < 2:
        assert message in run("strain other.csv -o strain.csv", status=1).stderr
        assert not Path("strain.csv").exists()


def test_an_empty_mask_or_one_of_another_size_is_refused(run, frames):
    run("track", frames, "-o tracks.csv")
    run("synth -o black.png --width 200 --height 160 --frames 1 --level 0 --contrast 0")
    run("synth -o large.png --frames 1")
    for command in (f"track {frames}", "strain tracks.csv", f"info --speckle {frames}"):
        assert "black.png: the mask is empty" in run(command, "--mask black.png", status=1).stderr
        assert "the mask is 512x512 but" in run(command, "--mask large.png", status=1).stderr
    with pytest.raises(tiepoint.InputError, match="the mask is 512x512 but"):
        tiepoint.strain("tracks.csv", mask=np.ones((512, 512)))


def test_advice(run):
    run("synth -o still.tif --width 256 --height 256 --speckle-size 4 --noise 1")
    facts = json.loads(run("info --speckle --json still.tif").stdout)
    assert facts["speckle_size"] == pytest.approx(4, rel=0.06)
    assert facts["subset"] == tiepoint.speckle("still.tif").subset
    assert 0 < facts["strain_noise"] < facts["displacement_noise"] < 0.01


def test_the_scripts_files_are_matlabs(run, data):
    folder = data / "dic/matlab_cpcorr_shear"
    images = sorted(folder.glob("*.tif"))
    run("track --method cpcorr --subset 11 -o validx.dat --points", folder / "grid_x.dat", *images)
    for name in ("validx.dat", "validy.dat", "grid_x.dat", "grid_y.dat"):
        wanted = np.loadtxt(folder / name, ndmin=2)[:, :2]
        np.testing.assert_array_equal(np.loadtxt(name, ndmin=2), wanted)
    shear = tiepoint.strain(folder / "validx.dat", window=9).gradient[19, :, 0, 1]
    assert np.nanmedian(shear) == pytest.approx(-0.1, abs=0.002)


def test_the_scripts_files_go_round(run, frames):
    run("track", frames, "--method cpcorr --subset 21 --decimals 3 -o validx.dat")
    before = Path("validy.dat").read_text()
    again = "--method cpcorr --subset 21 --decimals 3 --points grid_x.dat -o validx.dat --force"
    run("track", frames, again)
    assert Path("validy.dat").read_text() == before
    assert np.nanmedian(tiepoint.strain("validx.dat").exx[2]) == pytest.approx(0.0202, abs=1e-3)
    assert "only the method cpcorr" in run("track", frames, "-o a_validx.dat", status=2).stderr


def test_the_tutorial(program, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/tutorial.md").read_text()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    subprocess.run(["sh", "-ec", "".join(re.findall(r"```sh\n(.*?)```", page, re.S))], check=True)
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.S)), names)
    assert 2.2 < names["concentration"] < 3
    assert names["strain"].gauges.strain[-1, 0] == pytest.approx(0.01, rel=0.1)
