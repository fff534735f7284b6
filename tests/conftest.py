import os
import shutil

import pytest
from hypothesis import settings

import skimreel
from tests.footage import make_video

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests already run on every core
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SKIMREEL_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    return make_video(tmp_path_factory.mktemp("original") / "clean.mp4")


@pytest.fixture(scope="session")
def analysis(original):
    return skimreel.analyze(original)


@pytest.fixture
def video(original, tmp_path, monkeypatch):
    """A copy of the clean video, in a folder of its own that is also the current one."""
    monkeypatch.chdir(tmp_path)
    return shutil.copy(original, tmp_path / original.name)
