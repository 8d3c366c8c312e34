"""The register files of each processor, with their operand codes."""

from functools import cache

from amdgpu_common.registers import RegisterSet
from amdgpu_core.plugin import Target

from .processors import GFX7


@cache
def registers(target: Target) -> RegisterSet:
    return RegisterSet(
        sgprs=104, ttmps=12, flat_scratch=104 if target.has(GFX7) else None, trap_addresses=True, inverse_two_pi=False
    )
