"""The wait counters and hazards of gfx6 and gfx7."""

from collections.abc import Iterable, Iterator

from amdgpu_common.hazards import counters, gcn
from amdgpu_common.hazards.conditions import is_same_hwreg, is_valu_result
from amdgpu_common.hazards.execution import build_execution
from amdgpu_common.hazards.kinds import (
    SALU,
    SCALAR_FILES,
    SETREG,
    SMEM,
    STORE,
    VALU,
    VCCZ_BRANCH,
    VMEM,
    WIDE_STORE,
    match_signature,
)
from amdgpu_common.hazards.lds import build_lds
from amdgpu_common.profiles.smem import DESCRIPTOR_WIDTH, SmemProfile
from amdgpu_core.plugin import Access, Declaration, Hazard, Instruction, Queue, Target

from .processors import GFX7

_SCALAR_BUFFER_LOAD = match_signature(SmemProfile, lambda signature: signature.base_width == DESCRIPTOR_WIDTH)
_WAITCNT = counters.build_waitcnt_counters(max_vmcnt=15, max_lgkmcnt=15, max_expcnt=7, vmcnt_stalls=False)

# Stores share vmcnt with loads. A flat instruction may complete early on either counter, but there are no global
# instructions, and compilers wait for a flat load from memory as for any other load; so it is in the same queue.
_VMEM_QUEUE, _LDS_QUEUE = counters.build_vmem_queue(_WAITCNT.vm, VMEM), counters.build_lds_queue(_WAITCNT.lgkm)
_QUEUES: tuple[Declaration, ...] = (
    _VMEM_QUEUE,
    _LDS_QUEUE,
    counters.build_smem_queue(_WAITCNT.lgkm),
    *counters.build_gds_queues(_WAITCNT),
    *counters.build_export_queues(_WAITCNT.exp),
    counters.LANE_SWITCH,
)
_COMPLETES_SMEM = counters.match_zero_wait("lgkmcnt")
_MAX_VCCZ_DISTANCE = 256
"""Bounds the search from a scalar load to a branch."""


def _is_vccz_stale(producer: Instruction, between: Iterable[Instruction], consumer: Instruction) -> bool:
    """A scalar load can corrupt VCCZ when it completes. Only a later write of VCC computes VCCZ again."""
    is_vcc_written = False
    for instruction in between:
        if is_vcc_written and _COMPLETES_SMEM.holds(instruction):
            return False
        is_vcc_written = is_vcc_written or instruction.uses(Access.WRITE, ["vcc"])
    return True


_HAZARDS = (
    *gcn.GCN_HAZARDS,
    gcn.VCC_ALIAS_HAZARD,
    Hazard("setreg", SETREG, SETREG, 1, only_if=is_same_hwreg),
    Hazard("sgpr-then-memory", gcn.VALU_SCALAR_WRITE, gcn.VMEM_SCALAR_READ, 5, only_if=is_valu_result, is_error=False),
    Hazard(
        "stale-vccz",
        SMEM,
        VCCZ_BRANCH,
        _MAX_VCCZ_DISTANCE,
        remedy=f"s_waitcnt lgkmcnt(0)\n{gcn.VCCZ_REFRESH}",
        only_if=_is_vccz_stale,
        is_error=False,
    ),
)
_GFX6_ONLY = (
    Queue(_WAITCNT.exp, STORE.reads("vgpr", operands=["vdata"]), implied_by=[_WAITCNT.vm]),
    Hazard("sgpr-then-memory", gcn.VALU_SCALAR_WRITE, SMEM.reads(*SCALAR_FILES), 4),
    Hazard("sgpr-then-memory", SALU.writes(*SCALAR_FILES), _SCALAR_BUFFER_LOAD.reads(*SCALAR_FILES), 4, is_error=False),
)
_GFX7_ONLY = (Hazard("wide-store", WIDE_STORE.reads("vgpr", operands=["vdata"]), VALU.writes("vgpr"), 1),)


def hazards(target: Target) -> Iterator[Declaration]:
    yield build_execution(target, nop_bits=3)
    yield from _QUEUES
    yield build_lds(target, _LDS_QUEUE, _VMEM_QUEUE)
    yield from _HAZARDS
    yield from _GFX7_ONLY if target.has(GFX7) else _GFX6_ONLY
