"""Running the command, which is TIEPOINT_COMMAND or else build/tiepoint."""

import io
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str

    @property
    def table(self):
        """Standard output as a record array."""
        return np.genfromtxt(io.StringIO(self.stdout), delimiter=",", names=True, dtype=None)


@pytest.fixture(scope="session")
def program():
    default = Path(__file__).parents[2] / "build/tiepoint"
    return Path(os.environ.get("TIEPOINT_COMMAND", default)).resolve()


@pytest.fixture
def run(program, tmp_path, monkeypatch):
    """Runs the command in the test's own folder, and checks its exit status.

    Strings are split at spaces and paths are not. Every failure must be explained in one line.
    """
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments, status=0, **popen):
        words = [w for a in arguments for w in (a.split() if isinstance(a, str) else [str(a)])]
        done = subprocess.run(
            [program, *words], capture_output=True, text=True, check=False, **popen
        )
        assert done.returncode == status, done.stderr
        if status in (1, 2):
            assert done.stderr.startswith("tiepoint: ")
            assert done.stderr.count("\n") == 1, done.stderr
        return Run(done.returncode, done.stdout, done.stderr)

    return run_command
