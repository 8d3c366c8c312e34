"""Fixtures that install a plugin for one test, as pip would: a module, and a dist-info directory with entry points."""

import importlib
import sys
import textwrap

import pytest

from amdgpu_core.registry.discovery import PLUGINS_GROUP
from amdgpu_core.registry.manager import create_registry


@pytest.fixture
def site_packages(tmp_path, monkeypatch):
    """Add an empty directory to the module search path of this process and its children, and reset the registry."""
    directory = tmp_path / "site-packages"
    directory.mkdir()
    monkeypatch.syspath_prepend(directory)
    monkeypatch.setenv("PYTHONPATH", str(directory), prepend=":")
    create_registry.cache_clear()
    yield directory
    create_registry.cache_clear()
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__file__", "")).startswith(str(directory)):
            del sys.modules[name]


@pytest.fixture
def install_plugin(site_packages):
    def write_plugin(name, source, group=PLUGINS_GROUP, prefixes=(), module=None):
        module = module or f"{name}_plugin"
        (site_packages / f"{module}.py").write_text("from amdgpu_core.plugin import *\n" + textwrap.dedent(source))
        dist_info = site_packages / f"{module}_dist-1.0.dist-info"
        dist_info.mkdir()
        (dist_info / "METADATA").write_text(
            f"Metadata-Version: 2.1\nName: {module.replace('_', '-')}-dist\nVersion: 1.0\n"
        )
        entries = [f"[{group}]", f"{name} = {module}", "[amdgpu.target_prefixes]"]
        (dist_info / "entry_points.txt").write_text(
            "\n".join([*entries, *(f"{prefix} = {module}" for prefix in prefixes)])
        )
        importlib.invalidate_caches()
        create_registry.cache_clear()

    return write_plugin
