"""Fixtures for all Python tests."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

import tiepoint

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=25)
settings.load_profile("seeded")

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
