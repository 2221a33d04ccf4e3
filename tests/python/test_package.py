import os
import subprocess
import sys
from pathlib import Path

import pytest

import tiepoint

ROOT = Path(__file__).parents[2]


def test_machine_has_gpus_or_says_why_not():
    machine = tiepoint.machine()
    assert machine.threads >= 1
    assert machine.vector_instructions
    assert bool(machine.gpus) != bool(machine.why_no_gpu)


@pytest.mark.skipif(not (ROOT / "CMakeLists.txt").exists(), reason="needs the sources")
def test_pip_installs_a_working_package(tmp_path):
    # With CMake's compiler and a folder beside build/, ccache already holds every object.
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    subprocess.run(
        [*pip, "--config-settings=build-dir=build-wheel", "--target", tmp_path / "site", ROOT],
        env={"CXX": "c++", **os.environ},
        check=True,
    )
    script = "import tiepoint as t; print(t.__file__, t.__version__, t.synth(width=9)[1].shape)"
    printed = subprocess.check_output(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": "site"},
        text=True,
    )
    package = tmp_path / "site/tiepoint"
    assert printed == f"{package}/__init__.py {tiepoint.__version__} (512, 9)\n"
    assert (package / "_core.pyi").exists()
    assert (package / "py.typed").exists()
