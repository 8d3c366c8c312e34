"""Builders for the hazards that a wait on an ALU dependency counter resolves.

Each takes `wait_mnemonic`, the generation's name for the instruction that waits for these counters.
"""

from collections.abc import Iterable, Iterator

from amdgpu_core.plugin import NOTHING, Hazard, Instruction, Kind, Priming

from .counters import match_zero_wait
from .execution import VALU_DISTANCE
from .kinds import (
    CALL,
    DS,
    EXPORT,
    INDIRECT_JUMP,
    LOAD_TO_LDS,
    PARAMETER_LOAD,
    SALU,
    SGPR_FILES,
    SMEM,
    TRANSCENDENTAL,
    VALU,
    VMEM,
    match_value,
)

COMPLETES_VMEM_READS = (
    VALU | LOAD_TO_LDS | match_zero_wait("depctr_vm_vsrc") | match_zero_wait("vmcnt", "expcnt", "lgkmcnt")
)
"""After one of these, earlier memory instructions have read their source registers."""
COMPLETES_VALU_WRITES = VMEM | DS | EXPORT | match_zero_wait("depctr_va_vdst")
"""After one of these, earlier VALU instructions have written their VGPRs."""


def build_parameter_load_hazards(
    wait_mnemonic: str, *, valu_distance: int, valu_wait_modifier: str, waits_for_vmem: Kind = NOTHING
) -> Iterator[Hazard]:
    """A parameter load overwrites its VGPR even if an earlier instruction is still using it.

    Its `valu_wait_modifier` limits the number of pending VALU instructions. `waits_for_vmem` matches the loads that
    wait for the source reads of memory instructions.
    """

    def is_wait_insufficient(producer: Instruction, between: Iterable[Instruction], consumer: Instruction) -> bool:
        pending = [producer, *filter(VALU.holds, between)]
        is_out_of_order = any(map(TRANSCENDENTAL.holds, pending))
        return consumer.value(valu_wait_modifier) > (0 if is_out_of_order else len(pending) - 1)

    yield Hazard(
        "parameter-load",
        VALU.touches("vgpr"),
        PARAMETER_LOAD.writes("vgpr"),
        valu_distance,
        VALU_DISTANCE,
        until=COMPLETES_VALU_WRITES | match_value(valu_wait_modifier, 0),
        remedy=f"{wait_mnemonic} depctr_va_vdst(0)",
        only_if=is_wait_insufficient,
    )
    yield Hazard(
        "parameter-load",
        (VMEM | DS).touches("vgpr"),
        (PARAMETER_LOAD & ~waits_for_vmem).writes("vgpr"),
        until=COMPLETES_VMEM_READS | EXPORT | waits_for_vmem,
        remedy=f"{wait_mnemonic} depctr_vm_vsrc(0)",
    )


def build_stale_sgpr_hazards(
    code: str, wait_mnemonic: str, priming: Priming, *, is_error: bool = True
) -> Iterator[Hazard]:
    """After the VALU has read an SGPR as `priming` describes, a write of that SGPR needs a wait before the next read.

    Memory instructions wait for scalar writes implicitly, and so does the SALU for writes by the VALU. A callee or
    caller cannot know of the write, so the wait must also precede a call or return.
    """
    for writer, files, reader, counter, implicit_wait in (
        (SALU, SGPR_FILES, SALU | VALU, "depctr_sa_sdst", NOTHING),
        (SALU, ("vcc",), SALU | VALU, "depctr_sa_sdst", VALU.writing("vcc")),
        (VALU, SGPR_FILES, VALU, "depctr_va_sdst", SALU.reading(*SGPR_FILES)),
        (VALU, ("vcc",), VALU, "depctr_va_vcc", SALU.reading("vcc") | SALU.writing("vcc")),
    ):
        until, fix = match_zero_wait(counter) | SMEM | VMEM | implicit_wait, f"{wait_mnemonic} {counter}(0)"
        for consumer in (reader.reads(*files), CALL | INDIRECT_JUMP):
            yield Hazard(
                code, writer.writes(*files), consumer, until=until, remedy=fix, primed=priming, is_error=is_error
            )
