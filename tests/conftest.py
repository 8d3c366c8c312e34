import pytest


@pytest.fixture(autouse=True, scope="session")
def cache_directory(tmp_path_factory):
    """Keep the tests out of the user's start-up cache."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("AMDGPU_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield
