"""Scalar prefetches. A profile is the width in dwords of the base."""

from collections.abc import Callable, Iterator

from amdgpu_common.encodings.salu import SCALAR_SUFFIXES
from amdgpu_common.encodings.smem import create_base, create_byte_offset
from amdgpu_common.operands.cache_policy import CachePolicy, MemoryOperation
from amdgpu_common.operands.immediates import BitPattern
from amdgpu_common.profiles.smem import DESCRIPTOR_WIDTH
from amdgpu_common.registers import RegisterSet, ScalarRegisters
from amdgpu_core.plugin import Feature, Format, Shape, Target, Variant


def create_prefetch_variant(
    layout: Format,
    get_registers: Callable[[Target], RegisterSet],
    cache_policy: CachePolicy,
    requires: Feature | None = None,
) -> Variant[int]:
    def create_shapes(base_width: int, target: Target) -> Iterator[Shape]:
        registers = get_registers(target)
        base = [create_base(registers, layout, base_width)] if base_width else []
        offset = create_byte_offset(layout.offset, signed=base_width != DESCRIPTOR_WIDTH)
        soffset, length = ScalarRegisters(registers, "soffset", layout.soffset), BitPattern("length", layout.sdata[:5])
        modifiers = cache_policy.create_modifiers(layout, MemoryOperation.SCALAR_LOAD)
        yield Shape([*base, offset, soffset, length], modifiers)
        yield Shape([*base, soffset, length], modifiers, decodes=False)

    return Variant(layout, create_shapes, SCALAR_SUFFIXES, requires=requires)
