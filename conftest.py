"""Settings for every test run, including nbval's."""

import gc
import os

import pytest

pytest_plugins = ["notebook_runs"]

# Tests already fill the cores; BLAS threads on top of that only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Linux would hand each large array's memory back, and clear it anew for the next.
os.environ.update(MALLOC_MMAP_THRESHOLD_=str(2**25), MALLOC_TRIM_THRESHOLD_=str(2**28))
gc.set_threshold(10_000)  # at the usual 700, a sixth of a lesson's time goes on looking for garbage


def pytest_collection_finish():
    gc.freeze()  # the libraries and the tests are here to stay


def pytest_addoption(parser):
    parser.addoption("--seeds", type=int, default=3, help="how many seeds each check is tried with")


@pytest.fixture(autouse=True)
def figures_stay_off_the_terminal(monkeypatch):
    for module in ("plots", "explorer"):
        monkeypatch.setattr(f"lessonlib.{module}.display", lambda *args, **kwargs: None)


@pytest.fixture
def seeds(request):
    return range(request.config.option.seeds)
