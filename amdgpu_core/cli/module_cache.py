"""Keeps the bytecode of the modules that commands import in one cache file.

A run imports 100 to 200 small modules, and finding and opening their files takes as long as executing them. A cached
module is used while its source, its directory and the directories of `sys.path` are unchanged, so that it is the
module which Python would have found.
"""

import marshal
import sys
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import ExtensionFileLoader, SourceFileLoader

from amdgpu_core.support import disk_cache
from amdgpu_core.support.disk_cache import (
    CacheFile,
    FileSignature,
    are_signatures_stable,
    compute_checksum,
    get_file_signature,
)
lazy from amdgpu_core.cli.bytecode import shrink_module

TYPE_CHECKING = False  # importing `typing` here would keep it out of the cache
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import CodeType, ModuleType

type _Entry = tuple[str, FileSignature, FileSignature, list[str] | None, int, int, bytes]
"""The source's path and signature, its directory's signature, the parent's `__path__`, and the bytecode's location.

The bytecode of an extension module is empty.
"""

_UNUSED_IMPORTS = {
    "dis": ("io",),
    "inspect": ("importlib.machinery", "linecache", "token"),
    "pluggy": ("pluggy._result", "pluggy._warnings"),
    "pluggy._caller": ("warnings",),
    "pluggy._decorators": ("warnings",),
    "pluggy._execution": ("pluggy._result", "pluggy._warnings", "warnings"),
    "pluggy._manager": ("pluggy._compat", "pluggy._result", "warnings"),
    "yaml_rs": ("yaml_rs._lib",),
}
"""Imports of libraries that only functions which amdgpu never calls need. They are made lazy."""

_ANNOTATION_IMPORTS = ("typing", "collections.abc")
"""Most of amdgpu's modules use these only in annotations, which are not evaluated."""


class _CachedLoader(SourceFileLoader):
    code: CodeType

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ in _UNUSED_IMPORTS:
            module.__dict__["__lazy_modules__"] = _UNUSED_IMPORTS[module.__name__]
        elif module.__name__.startswith("amdgpu_"):
            module.__dict__["__lazy_modules__"] = _ANNOTATION_IMPORTS
        exec(self.code, module.__dict__)


class ModuleCache:
    """A finder for `sys.meta_path`."""

    def __init__(self) -> None:
        self._file = CacheFile("modules", __file__)
        self._search_path = list(sys.path)
        self._search_path_signatures = list(map(get_file_signature, sys.path))
        header = self._file.read_header()
        is_valid = isinstance(header, tuple) and header[0] == self._search_path_signatures
        self._entries: dict[str, _Entry] = header[1] if is_valid else {}  # type: ignore[index]
        self._missed_modules: dict[str, list[str] | None] = {}

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        entry = self._entries.get(name)
        parent_path = None if path is None else list(path)
        if path is None and sys.path != self._search_path:
            return None
        if entry is not None and entry[3] == parent_path and (bytecode := self._read_bytecode(entry)) is not None:
            source_path = entry[0]
            loader = _CachedLoader(name, source_path) if bytecode else ExtensionFileLoader(name, source_path)
            if isinstance(loader, _CachedLoader):
                loader.code = marshal.loads(bytecode)
            spec = ModuleSpec(name, loader, origin=source_path)
            spec.has_location = True
            spec.cached = ""  # computing this path takes a fifth of an import
            if source_path.endswith("/__init__.py"):
                spec.submodule_search_locations = [source_path.removesuffix("/__init__.py")]
            return spec
        self._missed_modules[name] = parent_path
        return None

    def _read_bytecode(self, entry: _Entry) -> bytes | None:
        source_path, signature, directory_signature, _, offset, size, checksum = entry
        if _get_signatures(source_path) != (signature, directory_signature):
            return None
        return self._file.read_payload(offset, size, checksum)

    def save_modules(self) -> None:
        """Add the modules that this process had to search for."""
        specs = [getattr(sys.modules.get(name), "__spec__", None) for name in self._missed_modules]
        new_specs = [
            spec
            for spec in specs
            if spec is not None and spec.name in self._missed_modules and _is_cacheable(spec)
            if are_signatures_stable(*_get_signatures(spec.origin))
        ]
        if not (new_specs and are_signatures_stable(*self._search_path_signatures) and self._file.is_writable()):
            return
        modules = {name: (entry[:4], self._read_bytecode(entry)) for name, entry in self._entries.items()}
        for spec in new_specs:
            try:
                code = spec.loader.get_code(spec.name)
            except OSError, ImportError, SyntaxError:  # the source has changed since its import
                continue
            bytecode = marshal.dumps(shrink_module(spec.name, code)) if code else b""
            modules[spec.name] = (spec.origin, *_get_signatures(spec.origin), self._missed_modules[spec.name]), bytecode
        entries, payload = {}, bytearray()
        for name, (description, content) in modules.items():
            if content is not None:
                entries[name] = (*description, len(payload), len(content), compute_checksum(content))
                payload += content
        self._file.replace_file((self._search_path_signatures, entries), bytes(payload))


def _get_signatures(path: str) -> tuple[FileSignature, FileSignature]:
    return get_file_signature(path), get_file_signature(path.rpartition("/")[0])


def _is_cacheable(spec: ModuleSpec) -> bool:
    is_package = spec.submodule_search_locations is not None
    return type(spec.loader) is SourceFileLoader or (type(spec.loader) is ExtensionFileLoader and not is_package)


def disable_caches() -> None:
    """A process that outlives one command must not use files that were validated when it started."""
    disk_cache.exit_actions = None
    sys.meta_path[:] = [finder for finder in sys.meta_path if not isinstance(finder, ModuleCache)]
