"""The control-flow model, and the metrics for the distance between instructions."""

from amdgpu_core.plugin import Execution, Kind, Measure, Target, bits, named

from .branches import find_branch_test
from .categories import CATEGORIES
from .kernel_rules import KERNEL_RULES
from .kinds import CALL, INDIRECT_JUMP, NOP, VALU
from .lanes import build_lane_rules
from .register_modes import RELATIVE_MOVES

_ENDS_WAVE = named("s_endpgm", "s_endpgm_saved", "s_endpgm_ordered_ps_done", "s_code_end")
_UNTRACKED_JUMP = named("s_rfe_b64", "s_rfe_i64", "s_rfe_restore_b64", "s_add_pc_i64")
_RETURN_ADDRESS = "s[30:31]"

VALU_DISTANCE = Measure(
    "VALU instruction", lambda instruction: bool(VALU.holds(instruction)), lambda count: ["v_nop"] * count
)


def _uses_return_address(operand_name: str) -> Kind:
    return Kind(lambda instruction: str(instruction.argument(operand_name)) == _RETURN_ADDRESS)


def _build_wait_state_measure(nop_bits: int) -> Measure:
    max_count, count_field = 1 << nop_bits, bits(nop_bits - 1, 0)
    return Measure(
        "wait state",
        lambda instruction: 1 + (instruction.field(count_field) if NOP.holds(instruction) else 0),
        lambda count: [f"s_nop {min(remaining, max_count) - 1}" for remaining in range(count, 0, -max_count)],
    )


def build_execution(target: Target, nop_bits: int) -> Execution:
    """Every instruction is one wait state. `s_nop` adds the value of the low `nop_bits` bits of its operand."""
    return Execution(
        _build_wait_state_measure(nop_bits),
        stops=_ENDS_WAVE | _UNTRACKED_JUMP | INDIRECT_JUMP | named("s_branch"),
        calls=CALL,
        indirect=INDIRECT_JUMP,
        returns=INDIRECT_JUMP & _uses_return_address("src0"),
        destination=lambda _: None,
        test=find_branch_test,
        unnamed={"vcc": "vcc_lo", "exec": "exec_lo"} if target.wave_size == 32 else {},
        ends=_ENDS_WAVE,
        conventional_calls=named("s_swappc_b64", "s_swap_pc_i64") & _uses_return_address("sdst"),
        forks=named("s_cbranch_g_fork", "s_cbranch_join"),
        traps=named("s_trap", "s_sethalt"),
        padding=named("s_code_end"),
        indirections=[RELATIVE_MOVES],
        kernel_rules=KERNEL_RULES,
        lane_rules=build_lane_rules(target),
        categories=CATEGORIES,
    )
