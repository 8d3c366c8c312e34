"""The register files of each processor, with their operand codes."""

from functools import cache

from amdgpu_common.registers import RegisterSet
from amdgpu_core.plugin import XNACK, Target

from .processors import GFX9, GFX90A, GFX908


@cache
def registers(target: Target) -> RegisterSet:
    return RegisterSet(
        sgprs=102,
        ttmps=16 if target.has(GFX9) else 12,
        agprs=256 if target.has(GFX908) else 0,
        flat_scratch=102,
        xnack_mask=104 if XNACK.name in target.switches else None,
        trap_addresses=not target.has(GFX9),
        apertures=target.has(GFX9),
        pops=target.has(GFX9),
        lds_direct=not target.has(GFX90A),
        even_vectors=target.has(GFX90A),
    )
