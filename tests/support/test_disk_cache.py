"""Cache files belong to one version of the code that writes them, and their number is limited."""

import pytest

from amdgpu_core.support import disk_cache
from amdgpu_core.support.disk_cache import CacheFile


@pytest.fixture
def format_module(tmp_path, monkeypatch):
    monkeypatch.setenv("AMDGPU_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "format.py").write_text("")
    return tmp_path / "format.py"


def read_header(format_module):
    cache = CacheFile("test", str(format_module))
    header = cache.read_header()
    cache.close_file()
    return header


def test_upgraded_code_does_not_read_the_old_format(format_module):
    CacheFile("test", str(format_module)).replace_file("old")
    assert read_header(format_module) == "old"
    format_module.write_text("upgraded")
    disk_cache._signatures.clear()  # as in a new process
    assert read_header(format_module) is None


def test_oldest_files_are_removed(format_module, tmp_path):
    for index in range(70):
        CacheFile("test", str(format_module), str(index)).replace_file(index)
    assert len(list((tmp_path / "cache").iterdir())) == 64
