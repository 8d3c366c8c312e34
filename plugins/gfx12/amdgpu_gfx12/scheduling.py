"""How lines are inserted into the code of gfx12, and its ALU latencies."""

from amdgpu_common.scheduling import AluLatencies, build_delay_model, build_scheduling
from amdgpu_core.plugin import Scheduling, Target

from .delay_alu import DEPENDENCIES, SKIPS
from .processors import GFX1250

_LATENCIES = AluLatencies(valu=5, wide_valu=6, multiply=8, transcendental=10, double=38, salu=2, salu_float=4)
_WAIT_PAIRS = {("s_wait_loadcnt", "s_wait_dscnt"): "s_wait_loadcnt_dscnt"}


def get_scheduling(target: Target) -> Scheduling:
    delay_model = build_delay_model(DEPENDENCIES, SKIPS, _LATENCIES)
    return build_scheduling(
        alu_wait_mnemonic="s_wait_alu",
        wait_pairs=_WAIT_PAIRS,
        delay_model=delay_model,
        extends_pc=not target.has(GFX1250),
    )
