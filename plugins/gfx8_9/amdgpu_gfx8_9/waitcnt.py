"""The wait counters, and their fields in the instructions that wait."""

from amdgpu_common.operands.waitcnt import WaitcntFields
from amdgpu_common.profiles.salu import SaluProfile
from amdgpu_core.plugin import Operand, Target, bits

from .processors import GFX9


def _create_waitcnt(target: Target, _: object) -> Operand:
    vmcnt = bits(15, 14) + bits(3, 0) if target.has(GFX9) else bits(3, 0)
    return WaitcntFields(vmcnt=vmcnt, expcnt=bits(6, 4), lgkmcnt=bits(11, 8))


WAITCNT = SaluProfile(_create_waitcnt)
