"""Finds the installed plugins through their entry points, without importing any."""

import sys
from functools import cached_property, reduce
from importlib import import_module
from types import FrameType
lazy import traceback

from amdgpu_core.registry.entry_points import EntryPoint, find_entry_points

API_VERSION = 1
_GROUP_PREFIX = "amdgpu.plugins"
PLUGINS_GROUP = f"{_GROUP_PREFIX}.v{API_VERSION}"
"""The name includes the API version, so that an incompatible plugin is detected without importing it."""
PREFIXES_GROUP = "amdgpu.target_prefixes"
"""Optional: the name of each entry point is a prefix of target names, and its value is the plugin's module.

A plugin with prefixes is loaded and called only for targets that match one. Any other is loaded for every target.
"""
_BUNDLED_PREFIX = "amdgpu_bundled."


class PluginError(Exception):
    """A plugin is invalid. The message is a predicate: `Plugin.format_error` prepends the plugin's name."""


class Plugin:
    """An installed plugin. `module` is the value of its entry point, and identifies it uniquely."""

    def __init__(self, entry_point: EntryPoint) -> None:
        self.name, self.module, self.entry_point = entry_point.name, entry_point.value, entry_point
        self.prefixes: tuple[str, ...] = ()
        self.is_bundled = self.module.startswith(_BUNDLED_PREFIX)

    def load_module(self) -> object:
        group = self.entry_point.group
        if group == PLUGINS_GROUP:
            module_name, _, attributes = self.module.partition("[")[0].partition(":")
            return reduce(getattr, attributes.replace(".", " ").split(), import_module(module_name.strip()))
        version = group.removeprefix(f"{_GROUP_PREFIX}.v")
        raise PluginError(
            f"{'states no version' if version == group else f'is for version {version}'} of the plugin API;"
            f" this amdgpu has version {API_VERSION}, whose entry point group is {PLUGINS_GROUP}"
        )

    def list_directories(self) -> list[str]:
        """Return the directories of the loaded plugin's top-level package, or none if it is a single module."""
        package_name = self.module.partition(":")[0].partition(".")[0].strip()
        return list(getattr(sys.modules.get(package_name), "__path__", ()))

    def matches_target(self, target_name: str) -> bool:
        return target_name.startswith(self.prefixes or "")

    @cached_property
    def distribution(self) -> str:
        return self.entry_point.find_distribution()

    def format_error(self, error: BaseException) -> str:
        """Format `error` with the plugin's name and the innermost traceback location inside the plugin."""
        if isinstance(error, PluginError):
            return f"{self} {error}"
        frames = [(frame, line) for frame, line in traceback.walk_tb(error.__traceback__) if self.owns_frame(frame)]
        location = f" at {frames[-1][0].f_code.co_filename}:{frames[-1][1]}" if frames else ""
        return f"{self} failed{location}: {type(error).__name__}: {error}"

    def owns_frame(self, frame: FrameType) -> bool:
        return f"{frame.f_globals.get('__name__')}.".startswith(f"{self.module.partition(':')[0]}.")

    def __str__(self) -> str:
        return f"plugin {self.name} (from {self.distribution})"


def find_installed_plugins() -> list[Plugin]:
    entries = find_entry_points()
    plugin_entries = [entry for entry in entries if entry.group.startswith(_GROUP_PREFIX)]
    # A plugin may have entry points for several API versions. The one for API_VERSION sorts last, and is kept.
    plugin_entries.sort(key=lambda entry: (entry.value, entry.group == PLUGINS_GROUP))
    plugins = {entry.value: Plugin(entry) for entry in plugin_entries}
    for entry in entries:
        if entry.group == PREFIXES_GROUP and entry.value in plugins:
            plugins[entry.value].prefixes += (entry.name,)
    # A generation's own distribution overrides its bundled copy.
    return [plugin for plugin in plugins.values() if not (plugin.is_bundled and f"amdgpu_{plugin.name}" in plugins)]
