"""The register files of each processor, with their operand codes."""

from functools import cache

from amdgpu_common.registers import RegisterSet
from amdgpu_core.plugin import Target


@cache
def registers(target: Target) -> RegisterSet:
    return RegisterSet(sgprs=106, ttmps=16, null=125, apertures=True, pops=True)
