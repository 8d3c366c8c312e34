"""The hazards that only gfx125x has."""

from collections.abc import Callable, Iterable, Iterator

from amdgpu_common.hazards.conditions import has_narrow_inputs
from amdgpu_common.hazards.counters import match_zero_wait
from amdgpu_common.hazards.execution import VALU_DISTANCE
from amdgpu_common.hazards.kinds import (
    ALL_FILES,
    ANYTHING,
    BRANCH,
    CALL,
    GETREG,
    INDIRECT_JUMP,
    LOAD,
    MESSAGE,
    SALU,
    SETREG,
    SGPR_FILES,
    SMEM,
    STORE,
    TRANSCENDENTAL,
    VALU,
    VMEM,
    WMMA,
    match_any_bit,
    match_hwreg,
    match_signature,
)
from amdgpu_common.hazards.register_modes import VGPR_MSB_MODE
from amdgpu_common.hazards.xnack import XNACK_HINT, build_clause_hazards, may_replay
from amdgpu_common.profiles.matrix import Pipeline, WmmaProfile
from amdgpu_core.plugin import (
    XNACK,
    Condition,
    Declaration,
    Hazard,
    Instruction,
    Kind,
    Measure,
    Queue,
    Target,
    as_register,
    bit,
    bits,
    named,
)

from ..processors import GFX1251
from .expert_mode import build_expert_mode_queues
from .wait_counters import ASYNCCNT, KMCNT, LOADCNT, STORECNT, WAIT_ALU, XCNT

_HW_REG_MODE, _HW_REG_STATUS, _HW_REG_STATE_PRIV = 1, 2, 4
_HW_REG_EXCP_FLAGS, _HW_REG_SCRATCH_BASE, _HW_REG_XNACK = (17, 18), (20, 21), (33, 34)

_SPARSE_WMMA = match_signature(WmmaProfile, lambda signature: signature.index_width)
_XDL_WMMA = match_signature(WmmaProfile, lambda signature: signature.input_type.pipeline is Pipeline.XDL)
_SETS_VGPR_MSB = named("s_set_vgpr_msb")
_PREFETCH = SMEM & Kind(lambda instruction: "prefetch" in instruction.form.mnemonic)
_DRAINS_XCNT = (
    BRANCH
    | CALL
    | INDIRECT_JUMP
    | MESSAGE
    | GETREG
    | SETREG
    | _SETS_VGPR_MSB
    | named("s_barrier_signal", "s_barrier_signal_isfirst", "s_barrier_wait")
)
"""The hardware waits for every address translation before these."""


def _get_slot_count(wmma: Instruction, is_half_rate: bool) -> int:
    """Return the number of VALU instructions that can execute concurrently with `wmma`."""
    signature: WmmaProfile = wmma.form.signature
    mnemonic = wmma.form.mnemonic
    is_fp4 = signature.has_formats and has_narrow_inputs(wmma, signature.a_width * 3 // 4)
    is_short = is_fp4 or "16x16x64_fp8" in mnemonic or "16x16x64_bf8" in mnemonic
    is_integer = mnemonic.endswith("_iu8")
    if is_half_rate:
        return 16 if is_integer or ("x128" in mnemonic and not is_short and not signature.index_width) else 8
    return 1 if is_short else (4 if signature.index_width else 8) >> (not is_integer)


def _build_coexecution_hazards(target: Target) -> Iterator[Hazard]:
    """Transcendental and WMMA instructions execute concurrently with other VALU instructions."""

    def build_distance(extra: int) -> Callable[[Instruction], int]:
        return lambda wmma: _get_slot_count(wmma, target.has(GFX1251)) + extra

    other = VALU & ~TRANSCENDENTAL
    for code, cause, effect in (
        ("trans-result", TRANSCENDENTAL.writes("vgpr"), other.reads("vgpr")),
        ("trans-source", TRANSCENDENTAL.reads("vgpr"), other.writes("vgpr")),
    ):
        # The manual asks for one independent instruction, and LLVM accepts only one of the VALU.
        yield Hazard(code, cause, effect, 1, VALU_DISTANCE, until=ANYTHING)
        yield Hazard(code, cause, effect, 1, VALU_DISTANCE, is_error=False)
    result, overwrite = _XDL_WMMA.writes("vgpr"), (VALU & ~WMMA).writes("vgpr")
    yield Hazard("wmma-result", result, (VALU & ~WMMA).touches("vgpr"), build_distance(0), VALU_DISTANCE)
    for use in (
        _XDL_WMMA.reads("vgpr", operands=["src0", "src1"]),
        (_XDL_WMMA & _SPARSE_WMMA).reads("vgpr", operands=["src2"]),
    ):
        yield Hazard("wmma-result", result, use, build_distance(1), VALU_DISTANCE)
        yield Hazard("wmma-source", use, overwrite, build_distance(0), VALU_DISTANCE)
    # Neither the manual nor LLVM has this rule, but a WMMA has been observed to read the new value of C.
    src_c = (_XDL_WMMA & ~_SPARSE_WMMA).reads("vgpr", operands=["src2"])
    yield Hazard("wmma-source", src_c, overwrite, build_distance(0), VALU_DISTANCE, is_error=False)


def _build_hwreg_hazards() -> Iterator[Hazard]:
    yield Hazard("setreg", SETREG & match_hwreg(_HW_REG_MODE), _SETS_VGPR_MSB, 1)
    is_idle = match_zero_wait("depctr_va_vdst", "depctr_va_sdst", "depctr_sa_sdst", "depctr_va_vcc")
    reads_status = GETREG & match_hwreg(_HW_REG_STATUS, _HW_REG_STATE_PRIV, *_HW_REG_EXCP_FLAGS)
    idle_hazard = Hazard("hwreg-idle", VALU, reads_status, until=is_idle, remedy=f"{WAIT_ALU} 0")
    yield idle_hazard
    # Compilers omit the next two.
    yield idle_hazard._replace(effect=GETREG & match_hwreg(*_HW_REG_SCRATCH_BASE), is_error=False)
    accesses_xnack = (GETREG | SETREG) & match_hwreg(*_HW_REG_XNACK)
    yield Hazard(
        "hwreg-idle", VMEM | SMEM, accesses_xnack, until=named("s_wait_idle"), remedy="s_wait_idle", is_error=False
    )
    writes_sgpr = (SALU | VALU).writing(*SGPR_FILES)
    sgpr_writes = Measure("SGPR write", lambda instruction: bool(writes_sgpr.holds(instruction)), lambda _: [])
    for sgpr_index, half, register_id in zip((102, 103), ("lo", "hi"), _HW_REG_SCRATCH_BASE, strict=True):
        # The scratch base shares its forwarding path with these SGPRs.
        yield Hazard(
            "scratch-base",
            writes_sgpr.writes("sgpr"),
            (SALU | VALU).reading(f"src_flat_scratch_base_{half}") | (GETREG & match_hwreg(register_id)),
            10,
            sgpr_writes,
            until=match_zero_wait("depctr_sa_sdst", "depctr_va_sdst"),
            remedy=f"{WAIT_ALU} depctr_sa_sdst(0) depctr_va_sdst(0)",
            only_if=_build_write_condition(sgpr_index),
            is_error=False,
        )


def _build_write_condition(sgpr_index: int) -> Condition:
    def is_written(producer: Instruction, between: Iterable[Instruction], consumer: Instruction) -> bool:
        registers = [as_register(producer.argument(name) or 0) for name in ("sdst", "vdst")]
        return any(
            register and register.file.name == "sgpr" and 0 <= sgpr_index - register.first < register.width
            for register in registers
        )

    return is_written


def _build_replay_declarations(target: Target) -> Iterator[Declaration]:
    """Until its address has been translated, an instruction may be replayed.

    Scalar and vector translations wait for each other, and a vector memory instruction may overwrite the sources of an
    earlier one.
    """
    vmem_access, is_error = LOAD | STORE, target.setting(XNACK) is True
    queue = Queue(XCNT, vmem_access.reads(*ALL_FILES, except_implicit=["exec"]), requires=XNACK_HINT, is_error=is_error)
    yield queue._replace(
        successors=[vmem_access], implied_by=[LOADCNT, STORECNT, ASYNCCNT], emptied_by=SMEM | _DRAINS_XCNT
    )
    yield queue._replace(
        holds=(SMEM & ~_PREFETCH).reads(*ALL_FILES),
        ordered=False,
        implied_by=[KMCNT],
        emptied_by=vmem_access | _DRAINS_XCNT,
    )
    yield Hazard(
        "xcnt-drain",
        (SMEM & ~_PREFETCH) | vmem_access,
        _PREFETCH | (named("s_sleep") & match_any_bit(bit(15))),
        until=_DRAINS_XCNT | named("s_wait_idle") | (named("s_wait_xcnt") & ~match_any_bit(bits(5, 0))),
        remedy="s_wait_xcnt 0",
        requires=XNACK_HINT,
        is_error=False,
    )


def build_gfx1250_declarations(target: Target) -> Iterator[Declaration]:
    yield VGPR_MSB_MODE
    yield from build_expert_mode_queues(_XDL_WMMA, [LOADCNT, STORECNT, ASYNCCNT, XCNT])
    yield from _build_coexecution_hazards(target)
    yield from _build_hwreg_hazards()
    yield from build_clause_hazards(target, SMEM)
    if may_replay(target):
        yield from _build_replay_declarations(target)
