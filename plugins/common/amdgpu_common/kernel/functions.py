"""The expression functions with which compilers compute descriptor settings."""

from collections.abc import Callable
from functools import cached_property

from amdgpu_core.plugin import Rejected

lazy from .descriptor import Descriptor
lazy from .resources import round_up


class DescriptorFunctions:
    """The functions of one target. The descriptor layout is built on the first call."""

    def __init__(self, get_descriptor: Callable[[], Descriptor]) -> None:
        self._get_descriptor = get_descriptor

    @cached_property
    def _descriptor(self) -> Descriptor:
        return self._get_descriptor()

    def __getstate__(self) -> dict[str, object]:
        """Let the start-up cache store the methods, so that a source that calls them loads no plugin."""
        return {"_descriptor": self._descriptor}

    def count_total_vgprs(self, agpr_count: int, vgpr_count: int) -> int:
        return self._descriptor.vgprs.get_total_count(agpr_count, vgpr_count)

    def count_extra_sgprs(self, vcc: int, flat_scratch: int, xnack: int) -> int:
        return self._descriptor.sgprs.get_special_count(vcc, flat_scratch, xnack)

    def get_prefetch_size(self, code_size: int) -> int:
        return self._descriptor.get_prefetch_size(code_size)


# LLVM 22's `occupancy` takes its own generation number as an argument, which is independent of the target. From each
# number on, a SIMD holds ten waves with up to the first SGPR count, and one fewer above each count.
_LLVM_SGPR_THRESHOLDS = {9: (), 7: (80, 88, 100), 0: (48, 56, 64, 72, 80)}


def evaluate_occupancy(*arguments: int) -> int:
    """The expression function `occupancy`, which has seven parameters in LLVM 22 and nine in LLVM 24."""
    match arguments:
        case (max_waves, granule, file_size, generation, waves, sgprs, vgprs):
            thresholds = next((counts for first, counts in _LLVM_SGPR_THRESHOLDS.items() if generation >= first), ())
            sgpr_limit = 10 - sum(sgprs > count for count in thresholds) if thresholds else max_waves
        case (max_waves, granule, file_size, waves, sgpr_file_size, sgpr_granule, trap_sgprs, sgprs, vgprs):
            allocated_sgprs = _round_to_granule(sgprs, sgpr_granule) + trap_sgprs if sgprs else 0
            sgpr_limit = min(max(sgpr_file_size // max(allocated_sgprs, 1), 1), max_waves)
        case _:
            raise Rejected(f"occupancy takes 7 or 9 arguments, not {len(arguments)}", code="expression")
    allocated_vgprs = _round_to_granule(vgprs, granule)
    if sgprs:
        waves = min(waves, sgpr_limit)
    if vgprs:
        waves = min(waves, max_waves, max(file_size // allocated_vgprs, 1) if vgprs >= granule else max_waves)
    return waves


def _round_to_granule(count: int, granule: int) -> int:
    if granule <= 0:
        raise Rejected(f"the register granule of occupancy must be above 0, not {granule}")
    return round_up(count, granule)
