"""Expert scheduling mode, in which the hardware does not interlock VGPRs between the VALU and memory instructions."""

from collections.abc import Iterator, Sequence

from amdgpu_common.hazards.counters import build_counter
from amdgpu_common.hazards.kinds import (
    FLAT,
    HWREG_OFFSET,
    HWREG_SIZE_MINUS_ONE,
    LDS,
    SETREG,
    TRANSCENDENTAL,
    VALU,
    VMEM,
    match_hwreg,
)
from amdgpu_core.plugin import NOTHING, Counter, Instruction, Kind, Queue, Use, in_format

from .wait_counters import DSCNT, WAIT_ALU

_HW_REG_SCHED_MODE, _DEP_MODE_WIDTH = 26, 2
_HINT = "expert scheduling mode does not interlock this"

_WINDOW = 4
"""No manual gives the latencies, and working kernels omit the waits after a longer distance."""

_VA_VDST = build_counter("depctr_va_vdst", 15, WAIT_ALU, "depctr_va_vdst({})", {})
_VM_VSRC = build_counter("depctr_vm_vsrc", 7, WAIT_ALU, "depctr_vm_vsrc({})", {})


def _selects_normal_mode(setreg: Instruction) -> bool:
    """A value from an SGPR may select expert mode."""
    value = setreg.argument("imm")
    mask = (2 << setreg.field(HWREG_SIZE_MINUS_ONE)) - 1
    return isinstance(value, int) and not ((value & mask) << setreg.field(HWREG_OFFSET)) % (1 << _DEP_MODE_WIDTH)


_SETS_MODE = (
    SETREG & match_hwreg(_HW_REG_SCHED_MODE) & Kind(lambda setreg: setreg.field(HWREG_OFFSET) < _DEP_MODE_WIDTH)
)
_DISABLES_MODE = _SETS_MODE & Kind(_selects_normal_mode)
_ENABLES_MODE = _SETS_MODE & ~_DISABLES_MODE
_DOUBLE_PRECISION = VALU & Kind(lambda instruction: instruction.form.mnemonic.endswith("_f64"))
_SCALED_WMMA = in_format("VOP3PX2")
"""It is issued as two instructions."""


def _build_queue(counter: Counter, holds: Use) -> Queue:
    return Queue(counter, holds, requires=_HINT, enabled_by=_ENABLES_MODE, disabled_by=_DISABLES_MODE, window=_WINDOW)


def build_expert_mode_queues(xdl: Kind, vmem_counters: Sequence[Counter]) -> Iterator[Queue]:
    """`xdl` matches the instructions of the matrix pipeline. A wait for one of `vmem_counters` implies source reads."""
    double_precision = _DOUBLE_PRECISION & ~TRANSCENDENTAL & ~xdl
    for pipeline in (xdl, TRANSCENDENTAL, double_precision, VALU & ~xdl & ~TRANSCENDENTAL & ~double_precision):
        advanced_by = _SCALED_WMMA if pipeline is xdl else NOTHING
        queue = _build_queue(_VA_VDST, pipeline.writes("vgpr"))._replace(advanced_by=advanced_by, interlocked=VALU)
        yield queue
        # Only a WMMA reads its sources for long enough that a load has been observed to overtake it.
        yield queue._replace(holds=pipeline.reads("vgpr"), is_error=pipeline is xdl)
    yield _build_queue(_VM_VSRC, VMEM.reads("vgpr"))._replace(successors=[VMEM], implied_by=vmem_counters)
    yield _build_queue(_VM_VSRC, LDS.reads("vgpr"))._replace(successors=[LDS], implied_by=[DSCNT], advanced_by=FLAT)
