"""The wait counters and hazards of gfx12."""

from collections.abc import Iterator

from amdgpu_common.hazards import counters, depctr, permlane
from amdgpu_common.hazards.execution import VALU_DISTANCE, build_execution
from amdgpu_common.hazards.half_loads import split_half_loads
from amdgpu_common.hazards.kinds import (
    GETREG,
    RAY,
    SAMPLE,
    SGPR_FILES,
    VALU,
    WMMA,
    match_hwreg,
    match_signature,
    match_value,
)
from amdgpu_common.profiles.matrix import WmmaProfile
from amdgpu_core.plugin import NOTHING, Declaration, Hazard, Priming, Queue, Target, named

from ..processors import GFX1250
from .expert_mode import build_expert_mode_queues
from .lds import build_lds_declarations
from .wait_counters import BVHCNT, EXPCNT, KMCNT, LOADCNT, PLAIN_LOAD, SAMPLECNT, STORECNT, WAIT_ALU
lazy from .gfx1250 import build_gfx1250_declarations

_HW_REG_STATUS, _HW_REG_STATE_PRIV = 2, 4
_SPARSE_WMMA = match_signature(WmmaProfile, lambda signature: signature.index_width)
_QUEUES: tuple[Declaration, ...] = (
    *split_half_loads(Queue(LOADCNT, PLAIN_LOAD.writes("vgpr"), inherited=True)),
    counters.build_smem_queue(KMCNT),
    Queue(KMCNT, named("s_get_barrier_state").writes(*SGPR_FILES), ordered=False),
    Queue(KMCNT, named("s_barrier_signal_isfirst").writes("src_scc"), False, emptied_by=named("s_barrier_wait")),
    counters.LANE_SWITCH,
)
_HAZARDS = (
    # A WMMA can use the previous one's result immediately as C, but not as A, B or the sparsity indices.
    Hazard("wmma-result", WMMA.writes("vgpr"), WMMA.reads("vgpr", operands=["src0", "src1"]), 1, VALU_DISTANCE),
    Hazard("wmma-result", WMMA.writes("vgpr"), _SPARSE_WMMA.reads("vgpr", operands=["src2"]), 1, VALU_DISTANCE),
    Hazard("setreg", named("s_sethalt"), GETREG & match_hwreg(_HW_REG_STATUS, _HW_REG_STATE_PRIV), 1),
    Hazard("setreg", named("s_setprio"), GETREG & match_hwreg(_HW_REG_STATE_PRIV), 1),
    permlane.CMPX_THEN_PERMLANE._replace(is_error=False),  # compilers omit it
)


def _build_rdna4_declarations() -> Iterator[Declaration]:
    yield Queue(SAMPLECNT, SAMPLE.writes("vgpr"), inherited=True)
    yield Queue(BVHCNT, RAY.writes("vgpr"), inherited=True)
    yield from counters.build_export_queues(EXPCNT)
    yield counters.build_parameter_load_queue(EXPCNT)
    yield from build_expert_mode_queues(NOTHING, [LOADCNT, STORECNT, SAMPLECNT, BVHCNT])
    yield from depctr.build_parameter_load_hazards(
        WAIT_ALU,
        valu_distance=15,
        valu_wait_modifier="wait_va_vdst",
        waits_for_vmem=match_value("wait_vm_vsrc", 0),
    )
    read_by_valu = Priming([VALU.reads(*SGPR_FILES, "vcc")], lasting=True, pairs=True)
    yield from depctr.build_stale_sgpr_hazards("sgpr-read-then-write", WAIT_ALU, read_by_valu)


def hazards(target: Target) -> Iterator[Declaration]:
    yield build_execution(target, nop_bits=7)
    yield from _QUEUES
    yield from build_lds_declarations(target)
    yield from _HAZARDS
    yield from build_gfx1250_declarations(target) if target.has(GFX1250) else _build_rdna4_declarations()
