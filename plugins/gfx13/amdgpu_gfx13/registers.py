"""The register files, with their operand codes."""

from functools import cache

from amdgpu_common.registers import RegisterSet
from amdgpu_core.plugin import Target


@cache
def registers(target: Target) -> RegisterSet:
    return RegisterSet(
        sgprs=106,
        ttmps=16,
        m0=125,
        null=124,
        apertures=True,
        private_aperture=False,
        zero_flags=False,
        lds_direct=False,
        halves=True,
        lossy_overrun=True,
        scratch_base=True,
        long_literals=True,
        short_lit=True,
    )
