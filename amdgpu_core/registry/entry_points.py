"""Lists the entry points of amdgpu's groups, from a cache while no distribution has changed.

Importing `importlib.metadata` and parsing every distribution's entry points would take a tenth of a short run.
"""

import os
import sys
from _frozen_importlib_external import PathFinder  # `importlib.machinery` would import `warnings`
lazy from importlib import metadata

from amdgpu_core.support.disk_cache import CacheFile, compute_checksum
from amdgpu_core.support.records import Record

_GROUP_PREFIX = "amdgpu."


class EntryPoint(Record):
    group: str
    name: str
    value: str

    def find_distribution(self) -> str:
        """Return the distribution's name. This is slow, so it is for listings and errors only."""
        entries = metadata.entry_points(group=self.group, name=self.name, value=self.value)
        return next((entry.dist.name for entry in entries if entry.dist), self.value)


def find_entry_points() -> list[EntryPoint]:
    fingerprint, cache = compute_distribution_fingerprint(), CacheFile("plugins", __file__)
    header = cache.read_header()
    cache.close_file()
    if isinstance(header, tuple) and header[0] == fingerprint:
        return [EntryPoint(*fields) for fields in header[1]]
    entry_points = [
        EntryPoint(entry.group, entry.name, entry.value)
        for entry in metadata.entry_points()
        if entry.group.startswith(_GROUP_PREFIX)
    ]
    if fingerprint is not None and fingerprint == compute_distribution_fingerprint():
        cache.replace_file((fingerprint, [tuple(entry) for entry in entry_points]))
    return entry_points


def compute_distribution_fingerprint() -> bytes | None:
    """Hash the name and the entry points of each distribution. Return None if one is not in a plain directory."""
    if any(finder is not PathFinder and hasattr(finder, "find_distributions") for finder in sys.meta_path):
        return None
    parts: list[bytes] = []
    for directory in map(os.fsencode, sys.path):
        if os.path.isfile(directory) or directory.endswith(b".egg"):
            return None
        try:
            names = os.listdir(directory or b".")
        except OSError:
            continue
        for name in names:
            if name.lower().endswith((b".dist-info", b".egg-info")):
                parts += directory, name, _read_entry_points(b"%s/%s/entry_points.txt" % (directory or b".", name))
    return compute_checksum(b"\0".join(parts))


def _read_entry_points(path: bytes) -> bytes:
    if not os.access(path, os.F_OK):  # most distributions have none, and an exception takes ten times as long
        return b""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""
