"""How lines are inserted into the code of gfx11, and its ALU latencies."""

from amdgpu_common.scheduling import AluLatencies, build_delay_model, build_scheduling
from amdgpu_core.plugin import Scheduling, Target

from .delay_alu import DEPENDENCIES, SKIPS

_LATENCIES = AluLatencies(valu=5, wide_valu=6, multiply=8, transcendental=10, double=38, salu=2, salu_float=4)


def get_scheduling(target: Target) -> Scheduling:
    delay_model = build_delay_model(DEPENDENCIES, SKIPS, _LATENCIES)
    return build_scheduling(alu_wait_mnemonic="s_waitcnt_depctr", delay_model=delay_model)
