"""The wait counters and hazards of gfx11."""

from collections.abc import Iterable, Iterator

from amdgpu_common.encodings.vinterp import VINTERP_FORMAT
from amdgpu_common.hazards import counters, depctr, permlane
from amdgpu_common.hazards.execution import VALU_DISTANCE, build_execution
from amdgpu_common.hazards.half_loads import split_half_loads
from amdgpu_common.hazards.kinds import (
    DIV_FMAS,
    EXPORT,
    LOAD_TO_LDS,
    READS_LANE_MASK,
    RETURNS_DATA,
    SALU,
    SALU_EXEC_WRITE,
    SGPR_FILES,
    TRANSCENDENTAL,
    VALU,
    WMMA,
    match_signature,
    match_value,
)
from amdgpu_common.hazards.lds import build_lds
from amdgpu_common.profiles.matrix import WmmaProfile
from amdgpu_core.plugin import Condition, Declaration, Hazard, Instruction, Kind, Priming, Target, in_format, named

from .processors import GFX11_5, GFX11_7

_WAIT_MNEMONIC = "s_waitcnt_depctr"
_WAITCNT = counters.build_waitcnt_counters(
    max_vmcnt=63, max_lgkmcnt=63, max_expcnt=7, expcnt_fields={in_format("VINTERP"): VINTERP_FORMAT.wait_exp}
)

# Stores are counted by vscnt and hold no registers. A flat instruction is in order in both of its queues.
_VMEM_QUEUE, _HIGH_VMEM_QUEUE = split_half_loads(counters.build_vmem_queue(_WAITCNT.vm, RETURNS_DATA | LOAD_TO_LDS))
_WHOLE_LDS_QUEUE, _FLAT_QUEUE = counters.build_lds_and_flat_queues(_WAITCNT.lgkm)
_LDS_QUEUE, _HIGH_LDS_QUEUE = split_half_loads(_WHOLE_LDS_QUEUE)
_QUEUES: tuple[Declaration, ...] = (
    _VMEM_QUEUE,
    _HIGH_VMEM_QUEUE,
    _LDS_QUEUE,
    _HIGH_LDS_QUEUE,
    _FLAT_QUEUE,
    counters.build_smem_queue(_WAITCNT.lgkm),
    *counters.build_gds_queues(_WAITCNT),
    *counters.build_export_queues(_WAITCNT.exp),
    counters.LANE_SWITCH,
    counters.build_parameter_load_queue(_WAITCNT.exp),
)
_HAZARDS = (
    *depctr.build_parameter_load_hazards(_WAIT_MNEMONIC, valu_distance=15, valu_wait_modifier="wait_vdst"),
    # A WMMA can use the previous one's result immediately as C, but not as A or B.
    Hazard("wmma-result", WMMA.writes("vgpr"), WMMA.reads("vgpr", operands=["src0", "src1"]), 1, VALU_DISTANCE),
    permlane.CMPX_THEN_PERMLANE,
    permlane.CMPX_THEN_NOP_AND_PERMLANE,
)
_EXPORT_PRIORITY = Hazard(
    "export-priority",
    EXPORT,
    ~EXPORT & ~(named("s_setprio") & match_value("simm16", 0)),
    1,
    remedy="s_setprio 0\ns_waitcnt_expcnt null, 0\ns_nop 1\ns_setprio 2",
    is_error=False,
)
"""On gfx11.5, LLVM lowers the wave's priority after each sequence of exports, until they have completed."""
_READ_AS_MASK = Priming(
    [READS_LANE_MASK.reads(*SGPR_FILES, "vcc", operands=["src2"]), DIV_FMAS.reads("vcc")], pairs=True
)


def _is_trans_pending(producer: Instruction, between: Iterable[Instruction], consumer: Instruction) -> bool:
    """The result has been written once two more transcendental instructions have been issued."""
    return sum(1 for instruction in between if TRANSCENDENTAL.holds(instruction)) < 2


def _has_sources_across_exec_write(
    producer: Instruction, between: Iterable[Instruction], consumer: Instruction
) -> bool:
    """Whether another source of `consumer` is written after the write of EXEC.

    At most 2 VALU instructions may separate that write from `producer`, and at most 4 from `consumer`.
    """
    instructions = list(between)
    exec_index = next(index for index, instruction in enumerate(instructions) if SALU_EXEC_WRITE.holds(instruction))
    valu_count = sum(1 for instruction in instructions if VALU.holds(instruction))
    other_sources = [
        source for source in map(consumer.registers, ("src0", "src1", "src2")) if not source & producer.writes
    ]
    for distance, instruction in enumerate(filter(VALU.holds, instructions[:exec_index])):
        if any(instruction.registers("vdst") & source for source in other_sources):
            return distance <= 4 and valu_count - distance - 1 <= 2
    return False


def _build_vgpr_hazard(
    code: str, producer: Kind, distance: int, condition: Condition, across: Kind | None = None
) -> Hazard:
    return Hazard(
        code,
        producer.writes("vgpr"),
        VALU.reads("vgpr"),
        distance,
        VALU_DISTANCE,
        until=depctr.COMPLETES_VALU_WRITES,
        remedy=f"{_WAIT_MNEMONIC} depctr_va_vdst(0)",
        across=across,
        only_if=condition,
        is_error=False,
    )


def _is_independent(producer: Instruction, between: Iterable[Instruction], consumer: Instruction) -> bool:
    """Whether `consumer` reads no result of `producer`. A VALU instruction's implicit EXEC does not count."""
    results = producer.registers("sdst") | producer.registers("vdst") if VALU.holds(consumer) else producer.writes
    return not results & consumer.reads


def _build_advisory_mask_hazards() -> Iterator[Hazard]:
    """After the write of a mask, LLVM waits before any scalar register is read, and not only that one."""
    reader = (SALU | VALU).reading(*SGPR_FILES, "vcc")
    for writer, files, counter in (
        (SALU, (*SGPR_FILES, "vcc"), "depctr_sa_sdst"),
        (VALU, SGPR_FILES, "depctr_va_sdst"),
        (VALU, ("vcc",), "depctr_va_vcc"),
    ):
        yield Hazard(
            "mask-write-habit",
            writer.writes(*files),
            reader,
            until=counters.match_zero_wait(counter) | reader,
            remedy=f"{_WAIT_MNEMONIC} {counter}(0)",
            primed=_READ_AS_MASK,
            only_if=_is_independent,
            guarded_by=counters.match_zero_wait(counter),
            is_error=False,
        )


def hazards(target: Target) -> Iterator[Declaration]:
    yield build_execution(target, nop_bits=4)
    yield from _QUEUES
    yield build_lds(target, _LDS_QUEUE, _VMEM_QUEUE)
    yield from _HAZARDS
    if target.has(GFX11_7):
        # gfx12 has this hazard for the same instructions, but LLVM does not guard it here.
        sparse_wmma = match_signature(WmmaProfile, lambda signature: signature.index_width)
        reads_indices = sparse_wmma.reads("vgpr", operands=["src2"])
        yield Hazard("wmma-result", WMMA.writes("vgpr"), reads_indices, 1, VALU_DISTANCE, is_error=False)
    elif target.has(GFX11_5):
        yield _EXPORT_PRIORITY
    else:
        yield _build_vgpr_hazard("trans-result", TRANSCENDENTAL, 6, _is_trans_pending)
    if target.wave_size == 64:
        yield _build_vgpr_hazard("partial-forwarding", VALU, 8, _has_sources_across_exec_write, across=SALU_EXEC_WRITE)
        yield from depctr.build_stale_sgpr_hazards("mask-then-write", _WAIT_MNEMONIC, _READ_AS_MASK, is_error=False)
        yield from _build_advisory_mask_hazards()
