"""Reads and writes the start-up cache of one printer. `pattern_snapshot` converts the patterns."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.registry.manager import get_registry
from amdgpu_core.support import disk_cache
from amdgpu_core.support.records import Record

_MAX_RESULT_COUNT = 2048


class PrinterState(Record):
    """What a printer has computed from the plugins, as plain values."""

    reserved_names: tuple[list[str], list[str]] | None = None
    """The register names and prefixes, and the predefined symbols."""
    patterns: tuple[dict[int, bytes], list[bytes], list[Any]] = ({}, [], [])
    """See `pattern_snapshot.StoredPatterns`."""
    effects: dict[bytes, Any] = {}  # noqa: RUF012  (never modified)
    sequences: dict[int, Any] = {}  # noqa: RUF012


def load_printer_state(options: AssemblerOptions, export_state: Callable[[], PrinterState]) -> PrinterState:
    """Return the stored state for `options`. The result of `export_state` replaces it after a successful command."""
    target, abi = options.target, (options.wave, options.code_object_version, options.os_abi)
    # Another option, such as a defined symbol, could change whether a line round-trips.
    if disk_cache.exit_actions is None or target is None or options != AssemblerOptions(target, *abi):
        return PrinterState()
    # The file is separate from the assembler's, since a run reads the whole of each file that it opens.
    target_cache = get_registry().get_target_cache(repr((target.name, target.settings, sorted(target.features), abi)))

    def update_values() -> None:
        with suppress(ValueError):  # a plugin's value has a type that cannot be stored
            target_cache.values[tuple(target)] = tuple(export_state())

    target_cache.updaters[:] = [update_values]  # This releases a printer that the new one replaces.
    return PrinterState(*target_cache.values.get(tuple(target), ()))


def merge_results[K](stored: dict[K, Any], used: dict[K, Any]) -> dict[K, Any]:
    """Return the results to store. Past `_MAX_RESULT_COUNT`, keep only `used`."""
    merged = stored | used
    return merged if len(merged) <= _MAX_RESULT_COUNT else dict(list(used.items())[:_MAX_RESULT_COUNT])
