"""The wait counters and hazards of gfx10. It interlocks all ordinary dependencies, but gfx10.1 has hardware bugs."""

from collections.abc import Iterator

from amdgpu_common.hazards import counters, depctr, permlane
from amdgpu_common.hazards.counters import match_zero_wait
from amdgpu_common.hazards.execution import build_execution
from amdgpu_common.hazards.kinds import (
    BRANCH,
    BUFFER,
    DS,
    FLAT,
    IMAGE,
    LOAD_TO_LDS,
    MESSAGE,
    RETURNS_DATA,
    SALU,
    SCALAR_FILES,
    SGPR_FILES,
    SMEM,
    SOPP,
    VALU,
    VMEM,
    match_any_bit,
    match_value,
)
from amdgpu_common.hazards.lds import build_lds
from amdgpu_common.hazards.xnack import build_clause_hazards
from amdgpu_core.plugin import Declaration, Hazard, Kind, Target, bits, named

from .processors import GFX10_3

_WAITCNT = counters.build_waitcnt_counters(max_vmcnt=63, max_lgkmcnt=63, max_expcnt=7)

# Stores are counted by vscnt and hold no registers. A flat instruction is in order in both of its queues.
_VMEM_QUEUE = counters.build_vmem_queue(_WAITCNT.vm, RETURNS_DATA | LOAD_TO_LDS)
_LDS_QUEUE, _FLAT_QUEUE = counters.build_lds_and_flat_queues(_WAITCNT.lgkm)
_QUEUES: tuple[Declaration, ...] = (
    _VMEM_QUEUE,
    _LDS_QUEUE,
    _FLAT_QUEUE,
    counters.build_smem_queue(_WAITCNT.lgkm),
    *counters.build_gds_queues(_WAITCNT),
    *counters.build_export_queues(_WAITCNT.exp),
    counters.LANE_SWITCH,
)

_VECTOR_WAIT = named("s_waitcnt_vscnt", "s_waitcnt_vmcnt", "s_waitcnt_expcnt")
_SCALAR_WAIT = named("s_waitcnt_lgkmcnt")
_COMPLETES_SMEM_READS = (
    (SALU & ~SOPP & ~_VECTOR_WAIT & ~_SCALAR_WAIT & ~named("s_version"))
    | (_SCALAR_WAIT & match_value("simm16", 0))
    | match_zero_wait("lgkmcnt")
)
_COMPLETES_STORES = named("s_waitcnt_vscnt") & match_value("simm16", 0)
_LDS_ACCESS, _MEMORY_ACCESS = DS | LOAD_TO_LDS, VMEM & ~FLAT & ~LOAD_TO_LDS
_LONG_IMAGE = IMAGE & match_any_bit(bits(2, 2))
"""An image instruction with two or more extra dwords of addresses."""
_FLOAT_ATOMIC = named(
    *(
        f"{space}_atomic_{operation}{width}"
        for space in ("buffer", "flat", "global", "image")
        for operation in ("fcmpswap", "fmin", "fmax")
        for width in ("", "_x2")
    )
)


def _build_branch_hazard(producer: Kind, consumer: Kind) -> Hazard:
    until = DS | VMEM | _COMPLETES_STORES
    return Hazard("lds-branch-memory", producer, consumer, until=until, remedy="s_waitcnt_vscnt null, 0", across=BRANCH)


_GFX10_1_HAZARDS = (
    Hazard(
        "memory-then-sgpr-write",
        (VMEM | DS).reads(*SCALAR_FILES),
        (SALU | SMEM).writes(*SCALAR_FILES, operands=["sdst", "sdata"]),
        until=depctr.COMPLETES_VMEM_READS,
        remedy="s_waitcnt_depctr depctr_vm_vsrc(0)",
    ),
    Hazard(
        "smem-then-sgpr-write",
        SMEM.reads(*SCALAR_FILES),
        VALU.writes(*SCALAR_FILES),
        until=_COMPLETES_SMEM_READS,
        remedy="s_mov_b32 null, 0",
    ),
    Hazard(
        "exec-read-then-cmpx",
        ((SALU & ~MESSAGE) | SMEM).reads("exec"),
        VALU.writes("exec"),
        until=VALU.writing(*SGPR_FILES, "vcc") | match_zero_wait("depctr_sa_sdst"),
        remedy="s_waitcnt_depctr depctr_sa_sdst(0)",
    ),
    _build_branch_hazard(_LDS_ACCESS, _MEMORY_ACCESS),
    _build_branch_hazard(_MEMORY_ACCESS, _LDS_ACCESS),
    Hazard("image-then-buffer", _LONG_IMAGE, BUFFER & match_any_bit(bits(2, 1)), 1),
    Hazard(
        "atomic-then-denorm-mode",
        _FLOAT_ATOMIC,
        named("s_denorm_mode"),
        3,
        until=VALU | _VECTOR_WAIT | _SCALAR_WAIT | named("s_waitcnt", "s_wait_idle"),
    ),
)
"""LLVM works around these hardware bugs, which the manual does not describe."""


def hazards(target: Target) -> Iterator[Declaration]:
    yield build_execution(target, nop_bits=4)
    yield from _QUEUES
    yield build_lds(target, _LDS_QUEUE, _VMEM_QUEUE)
    yield from build_clause_hazards(target, SMEM)
    if target.has(GFX10_3):
        yield permlane.CMPX_THEN_PERMLANE._replace(is_error=False)  # compilers omit it
    else:
        yield permlane.CMPX_THEN_PERMLANE
        yield permlane.CMPX_THEN_NOP_AND_PERMLANE
        yield from (hazard._replace(is_error=False) for hazard in _GFX10_1_HAZARDS)
