"""How lines are inserted into the code of gfx10."""

from amdgpu_common.scheduling import build_scheduling
from amdgpu_core.plugin import Scheduling, Target


def get_scheduling(target: Target) -> Scheduling:
    return build_scheduling(alu_wait_mnemonic="s_waitcnt_depctr")
