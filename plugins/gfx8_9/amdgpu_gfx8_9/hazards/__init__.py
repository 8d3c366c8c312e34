"""The wait counters and hazards of gfx8 and gfx9."""

from collections.abc import Iterator

from amdgpu_common.hazards import counters, gcn
from amdgpu_common.hazards.conditions import is_same_hwreg, is_valu_result
from amdgpu_common.hazards.execution import build_execution
from amdgpu_common.hazards.kinds import (
    BUFFER,
    DPP,
    DS,
    FLAT,
    GDS,
    LOAD_TO_LDS,
    MESSAGE,
    SALU,
    SALU_EXEC_WRITE,
    SETREG,
    SMEM,
    VALU,
    VECTOR_FILES,
    VMEM,
    WIDE_STORE,
    WIDE_STORE_WITH_SGPR_OFFSET,
    match_hwreg,
    match_operand,
)
from amdgpu_common.hazards.lds import build_lds
from amdgpu_common.hazards.register_modes import GPR_INDEX_MODE
from amdgpu_common.hazards.xnack import build_clause_hazards
from amdgpu_core.plugin import Declaration, Hazard, Target, named

from ..processors import GFX9, GFX90A, GFX908, GFX940
lazy from .forwarding import FORWARDING_HAZARDS
lazy from .matrix import build_matrix_hazards, get_occupancy

_HW_REG_TRAPSTS = 3
_SETREG_TRAPSTS = SETREG & match_hwreg(_HW_REG_TRAPSTS)
_GFX8_M0_CONSUMER = MESSAGE | GDS | named("s_ttracedata")
_GFX9_M0_CONSUMER = (
    _GFX8_M0_CONSUMER
    | named("s_movrels_b32", "s_movrels_b64", "s_movreld_b32", "s_movreld_b64")
    | named("ds_read_addtid_b32", "ds_write_addtid_b32", "buffer_store_lds_dword")
    | (VALU & match_operand("attr"))
    | (LOAD_TO_LDS & ~BUFFER)
    | VALU.reading("src_lds_direct")
)


def _build_queues(target: Target) -> Iterator[Declaration]:
    """Stores share vmcnt with loads. A flat instruction whose address is in LDS decrements it early.

    gfx8 has no global instructions, so compilers use flat ones and wait as for any other load. Only gfx9 has warnings
    for an address in LDS.
    """
    is_gfx9 = target.has(GFX9)
    waitcnt = counters.build_waitcnt_counters(
        max_vmcnt=63 if is_gfx9 else 15, max_lgkmcnt=15, max_expcnt=7, vmcnt_stalls=is_gfx9
    )
    vmem_queue = counters.build_vmem_queue(waitcnt.vm, VMEM)
    if not is_gfx9:
        vmem_queue = vmem_queue._replace(successors=[*vmem_queue.successors, FLAT])
    lds_queue = counters.build_lds_queue(waitcnt.lgkm)
    yield vmem_queue
    yield lds_queue
    yield build_lds(target, lds_queue, vmem_queue)
    if is_gfx9:
        flat_queue = counters.build_flat_queue(waitcnt.vm)
        yield flat_queue._replace(holds=(VMEM & ~FLAT).writes(*VECTOR_FILES), successors=vmem_queue.successors)
        yield flat_queue._replace(ordered=False)
        yield flat_queue._replace(counter=waitcnt.lgkm, ordered=False)
    yield counters.build_smem_queue(waitcnt.lgkm)
    yield from counters.build_gds_queues(waitcnt)
    if not target.has(GFX90A):
        yield from counters.build_export_queues(waitcnt.exp)


def _build_wait_state_hazards(target: Target) -> Iterator[Hazard]:
    store_data, overwrite = WIDE_STORE.reads(*VECTOR_FILES, operands=["vdata"]), VALU.writes(*VECTOR_FILES)
    yield from gcn.GCN_HAZARDS
    yield Hazard("setreg", SETREG, SETREG, 2, only_if=is_same_hwreg)
    yield Hazard("setreg", _SETREG_TRAPSTS, named("s_rfe_b64", "s_rfe_restore_b64"), 1)
    yield Hazard("wide-store", store_data, overwrite, 2 if target.has(GFX940) else 1)
    yield Hazard("wide-store", store_data, (VMEM | DS).writes(*VECTOR_FILES), 1, is_error=False)
    if target.has(GFX940):
        # The manual exempts these stores, but they have been observed to store the new value.
        store_data = WIDE_STORE_WITH_SGPR_OFFSET.reads(*VECTOR_FILES, operands=["vdata"])
        yield Hazard("wide-store", store_data, overwrite, 1, is_error=False)
    else:
        yield gcn.VCC_ALIAS_HAZARD
    yield Hazard("sgpr-then-memory", gcn.VALU_SCALAR_WRITE, gcn.VMEM_SCALAR_READ, 5, only_if=is_valu_result)
    yield Hazard("m0-then-use", SALU.writes("m0"), _GFX9_M0_CONSUMER if target.has(GFX9) else _GFX8_M0_CONSUMER, 1)
    if target.has(GFX9):
        # The manuals list the other loads to LDS, but only LLVM pads this one.
        yield Hazard("m0-then-use", SALU.writes("m0"), LOAD_TO_LDS & BUFFER, 1, is_error=False)
    yield Hazard("vgpr-then-dpp", VALU.writes("vgpr"), DPP.reads("vgpr", operands=["src0"]), 2)
    yield Hazard("vgpr-then-dpp", VALU.writes("vgpr"), DPP.reads("vgpr", operands=["src1"]), 2, is_error=False)
    yield Hazard("exec-then-dpp", VALU.writes("exec"), DPP, 5, until=SALU_EXEC_WRITE)


def hazards(target: Target) -> Iterator[Declaration]:
    execution = build_execution(target, nop_bits=4)
    if target.has(GFX908):
        execution = execution._replace(wait_states=execution.wait_states._replace(occupancy=get_occupancy))
    yield execution
    yield counters.LANE_SWITCH
    yield GPR_INDEX_MODE
    yield from _build_queues(target)
    yield from _build_wait_state_hazards(target)
    yield from build_clause_hazards(target, SMEM)
    yield from build_clause_hazards(target, VMEM)
    if target.has(GFX908):
        yield from build_matrix_hazards(target)
    if target.has(GFX940):
        yield from FORWARDING_HAZARDS
