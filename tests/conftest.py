"""Fixtures for all Python tests."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

import tiepoint

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=25)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, and the tests of Ctrl-C would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)

HAS_GPU = "TIEPOINT_REQUIRE_CUDA" in os.environ or bool(tiepoint.machine().gpus)


@pytest.fixture(scope="session", params=["cpu", "cuda"] if HAS_GPU else ["cpu"])
def device(request):
    """Each device that is present."""
    return request.param


@pytest.fixture(scope="session")
def data():
    """The real images with known answers. A folder that is named but lacks them fails the test."""
    if not os.environ.get("TIEPOINT_DATA"):
        pytest.skip("TIEPOINT_DATA is not set")
    return Path(os.environ["TIEPOINT_DATA"])


@pytest.fixture(scope="session")
def with_surf():
    """Skips a test in a build that leaves SURF out."""
    try:
        tiepoint.Surf()
    except tiepoint.OptionError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def oxford(data):
    """Gives a detector's correct matches over the eight Oxford pairs, and their mean precision."""

    def score(new_plan, device):
        correct, precisions = 0, []
        for scene in ("graf", "boat", "leuven", "bikes"):
            folder, plan = data / f"features/oxford_{scene}", new_plan()
            first = plan.detect(folder / "img1.png")
            for number in (2, 4):
                m = tiepoint.match(first, plan.detect(folder / f"img{number}.png"), device=device)
                x, y, w = np.loadtxt(folder / f"H1to{number}p.txt") @ [
                    m.x1,
                    m.y1,
                    np.ones_like(m.x1),
                ]
                right = np.hypot(x / w - m.x2, y / w - m.y2) < 3
                correct += right.sum()
                precisions.append(right.mean())
        print(f"{correct} correct at a precision of {np.mean(precisions):.3f}")
        return correct, np.mean(precisions)

    return score
