"""The wait counters of gfx13, as LLVM 24 uses them. No manual lists its other hazards."""

from collections.abc import Iterator

from amdgpu_common.encodings.vinterp import VINTERP_FORMAT
from amdgpu_common.hazards import counters
from amdgpu_common.hazards.execution import build_execution
from amdgpu_common.hazards.kinds import FLAT, LDS, RETURNS_DATA, SAMPLE, SGPR_FILES
from amdgpu_common.hazards.lds import build_lds
from amdgpu_common.operands.immediates import SIMM16
from amdgpu_core.plugin import Counter, Declaration, Field, Kind, MissingRules, Queue, Target, bits, in_format, named

_PLAIN_LOAD = (RETURNS_DATA & ~SAMPLE) | named("global_inv")


def _build_counter(name: str, max_count: int, *extra_fields: tuple[Kind, Field]) -> Counter:
    mnemonic = f"s_wait_{name}"
    return counters.build_counter(name, max_count, mnemonic, "{}", {named(mnemonic): SIMM16, **dict(extra_fields)})


_LOADCNT = _build_counter("loadcnt", 63, (named("s_wait_loadcnt_dscnt"), bits(13, 8)))._replace(counts=_PLAIN_LOAD)
_DSCNT = _build_counter("dscnt", 63, (named("s_wait_loadcnt_dscnt", "s_wait_storecnt_dscnt"), bits(5, 0)))._replace(
    counts=LDS | FLAT
)
_SAMPLECNT = _build_counter("samplecnt", 63)._replace(counts=SAMPLE)
_KMCNT = _build_counter("kmcnt", 31)
_EXPCNT = _build_counter("expcnt", 7, (in_format("VINTERP"), VINTERP_FORMAT.wait_exp))


def hazards(target: Target) -> Iterator[Declaration]:
    yield build_execution(target, nop_bits=7)
    yield MissingRules("hazard rules other than the wait counters")
    yield Queue(_LOADCNT, _PLAIN_LOAD.writes("vgpr"), inherited=True)
    yield Queue(_SAMPLECNT, SAMPLE.writes("vgpr"), inherited=True)
    lds_queue, flat_queue = counters.build_lds_and_flat_queues(_DSCNT)
    yield lds_queue
    yield flat_queue
    yield build_lds(target, lds_queue)
    yield counters.build_smem_queue(_KMCNT)
    yield Queue(_KMCNT, named("s_get_barrier_state").writes(*SGPR_FILES), ordered=False)
    yield from counters.build_export_queues(_EXPCNT)
    yield counters.build_parameter_load_queue(_EXPCNT)
    yield counters.LANE_SWITCH
