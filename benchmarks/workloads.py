"""The table of benchmarks. A workload builds a Comparison from a Configuration."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from .configuration import (
    ALL_TARGETS,
    Configuration,
    get_debug_source,
    get_large_source,
    get_medium_source,
    get_small_source,
)
from .measure import Comparison
from .multiple_files import PROCESS_MODES, compare_api, compare_kernel_processes, compare_library, compare_parallel
from .single_file import (
    compare_analyze,
    compare_asm,
    compare_block,
    compare_bundle,
    compare_cc,
    compare_check,
    compare_check_with_asm,
    compare_diff,
    compare_disasm,
    compare_edit,
    compare_extract,
    compare_failing_check,
    compare_fix,
    compare_info,
    compare_insertion,
    compare_link,
    compare_mc,
    compare_replace,
    compare_scaling,
    compare_startup,
)

_LARGEST_KERNEL_SIZE = 30_000
"""The instruction count of 3.5 MB in the `generated` style, which is the size of hipBLASLt's largest kernel."""


class Workload(NamedTuple):
    build_comparison: Callable[[Configuration], Comparison]
    default_targets: tuple[str, ...] = ("gfx942",)
    """A subset of `supported_targets`, which keeps a default run short."""
    supported_targets: tuple[str, ...] = ALL_TARGETS


def _bind_style(style, size):
    return lambda config: config.get_source(style, size)


def _bind_source(compare_command, get_source, *target_lists):
    return Workload(lambda config: compare_command(config, get_source(config)), *target_lists)


def _bind_asm(style, size, *target_lists):
    return _bind_source(compare_asm, _bind_style(style, size), *target_lists)


_COMMANDS = {
    "asm": compare_asm,
    "mc": compare_mc,
    "cc": compare_cc,
    "link": compare_link,
    "disasm": compare_disasm,
    "extract": compare_extract,
    "bundle": compare_bundle,
    "replace": compare_replace,
    "info": compare_info,
    "check": compare_check,
    "analyze": compare_analyze,
    "diff": compare_diff,
}
_IMAGE_TARGETS = tuple(target for target in ALL_TARGETS if target != "gfx942")
_VOPD_TARGETS = ("gfx1100", "gfx1200")

WORKLOADS = {
    **{mode: Workload(partial(compare_kernel_processes, mode)) for mode in PROCESS_MODES},
    "asm-large": _bind_source(compare_asm, get_large_source, ALL_TARGETS),
    "asm-generated": _bind_asm("generated", 10 * _LARGEST_KERNEL_SIZE),
    "asm-macros": _bind_asm("macros", 100_000),
    "asm-debug": _bind_source(compare_asm, get_debug_source),
    "asm-literals": _bind_asm("literals", 150_000, ("gfx942", "gfx1200")),
    "asm-reassigned": _bind_asm("reassigned", 100_000),
    "asm-images": _bind_asm("images", 20_000, ("gfx700", "gfx1030"), _IMAGE_TARGETS),
    "asm-matrices": _bind_asm("matrices", 50_000, ("gfx942", "gfx1200"), ("gfx942", *_VOPD_TARGETS)),
    "asm-vopd": _bind_asm("vopd", 50_000, ("gfx1100",), _VOPD_TARGETS),
    "asm-longs": _bind_asm("longs", 1_000_000),
    "asm-block": _bind_source(compare_block, _bind_style("block", _LARGEST_KERNEL_SIZE), ("gfx942", "gfx1100")),
    "asm-library": Workload(compare_library),
    "asm-parallel": Workload(compare_parallel),
    "asm-scaling": Workload(partial(compare_scaling, compare_asm, "generated", _LARGEST_KERNEL_SIZE)),
    **{
        f"{name}-large": _bind_source(_COMMANDS[name], get_large_source)
        for name in ("mc", "cc", "link", "extract", "bundle", "replace", "info", "diff")
    },
    "disasm-large": _bind_source(compare_disasm, get_large_source, ALL_TARGETS),
    "check-compiled": _bind_source(compare_check, get_medium_source),
    "check-kernel": _bind_source(compare_failing_check, _bind_style("one_missing_wait", 40_000), ALL_TARGETS),
    "check-overhead": _bind_source(compare_check_with_asm, _bind_style("one_missing_wait", 40_000), ALL_TARGETS),
    "check-fix": _bind_source(compare_fix, get_medium_source),
    "insert-waits": _bind_source(partial(compare_insertion, ["--insert-waits"]), get_medium_source, ALL_TARGETS),
    "insert-delays": _bind_source(
        partial(compare_insertion, ["--insert-waits", "--insert-delays"]), get_medium_source, ("gfx1100",)
    ),
    "check-scaling": Workload(partial(compare_scaling, compare_failing_check, "one_missing_wait", 10_000)),
    "analyze-compiled": _bind_source(compare_analyze, get_medium_source),
    "analyze-kernel": _bind_source(partial(compare_analyze, finding_count=1), _bind_style("one_missing_wait", 40_000)),
    "analyze-scaling": Workload(partial(compare_scaling, compare_analyze, "one_missing_wait", 10_000)),
    "diff-scaling": Workload(partial(compare_scaling, compare_diff, "one_missing_wait", 10_000)),
    **{f"{name}-small": _bind_source(compare, get_small_source, ALL_TARGETS) for name, compare in _COMMANDS.items()},
    **{
        f"api-{name}": Workload(partial(compare_api, name), ALL_TARGETS)
        for name in ("assemble", "disassemble", "check")
    },
    "lsp-edit": _bind_source(compare_edit, _bind_style("generated", _LARGEST_KERNEL_SIZE)),
    **{f"startup-{name}": Workload(partial(compare_startup, _COMMANDS[name])) for name in ("asm", "mc", "cc")},
}
