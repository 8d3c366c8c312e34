"""A cache file for one processor, with plain values that were computed from plugins.

It is valid while the installed plugins, and every file that the writing processes had imported, are unchanged.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from amdgpu_core.support.disk_cache import CacheFile, FileSignature, are_signatures_stable, get_file_signature


class TargetCache:
    def __init__(self, processor: str, installed_plugins: object) -> None:
        self._file = CacheFile("target", __file__, processor)
        self._installed_plugins = installed_plugins
        header = self._file.read_header()
        self._file.close_file()
        self._signatures: dict[str, FileSignature] = {}
        self.values: dict[object, Any] = {}
        if (
            isinstance(header, tuple)
            and header[0] == installed_plugins
            and all(get_file_signature(path) == signature for path, signature in header[1].items())
        ):
            _, self._signatures, self.values = header
        self._stored_values = dict(self.values)
        self.updaters: list[Callable[[], None]] = []
        """Functions that replace items of `values`. They are called only if the file can be written."""

    def save_values(self, data_directories: Iterable[str]) -> None:
        """Write the file if `values` has changed. Plugins may read any file under `data_directories`."""
        if not self._file.is_writable():
            return
        for update_values in self.updaters:
            update_values()
        if self.values == self._stored_values:
            return
        new_paths = {*sys.path, *_list_imported_files(), *_list_files(data_directories)} - self._signatures.keys()
        signatures = {path: get_file_signature(path) for path in new_paths}
        if are_signatures_stable(*signatures.values()):
            self._file.replace_file((self._installed_plugins, self._signatures | signatures, self.values))


def _list_imported_files() -> Iterator[str]:
    """Yield the file and directory of each module outside the standard library: a new file can shadow a module."""
    for name, module in list(sys.modules.items()):
        is_excluded = name == "__main__" or name.partition(".")[0] in sys.stdlib_module_names
        if not is_excluded and (path := getattr(module, "__file__", None)):
            yield from (path, os.path.dirname(path))


def _list_files(directories: Iterable[str]) -> Iterator[str]:
    for root in directories:
        for directory, subdirectories, names in os.walk(root):
            subdirectories[:] = [name for name in subdirectories if name != "__pycache__"]
            yield from (directory, *(os.path.join(directory, name) for name in names))
