"""The register files of each processor, with their operand codes."""

from functools import cache

from amdgpu_common.registers import RegisterSet
from amdgpu_core.plugin import LLVM24, Target

from .processors import GFX1250


@cache
def registers(target: Target) -> RegisterSet:
    return RegisterSet(
        sgprs=106,
        ttmps=16,
        vgprs=1024 if target.has(GFX1250) else 256,
        m0=125,
        null=124,
        apertures=True,
        private_aperture=not target.has(GFX1250 & LLVM24),
        zero_flags=False,
        lds_direct=False,
        halves=True,
        scratch_base=target.has(GFX1250),
        long_literals=target.has(GFX1250),
        short_lit=target.has(LLVM24),
        even_vectors=target.has(GFX1250),
    )
