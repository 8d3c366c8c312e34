"""The kernel descriptor and resource limits of gfx6 and gfx7."""

from amdgpu_common.kernel.descriptor import Descriptor
from amdgpu_common.kernel.directives import NO_FIELD, PROPERTIES, RSRC1, RSRC2, define_directive
from amdgpu_common.kernel.resources import ComputeUnit, SgprAllocation, VgprAllocation
from amdgpu_core.plugin import Target

from .processors import GFX7


def descriptor(target: Target) -> Descriptor:
    is_gfx7 = target.has(GFX7)
    directives = [
        define_directive("user_sgpr_private_segment_buffer", PROPERTIES(0), user_sgprs=4),
        define_directive("user_sgpr_flat_scratch_init", PROPERTIES(5), user_sgprs=2),
        define_directive("system_sgpr_private_segment_wavefront_offset", RSRC2(0)),
    ]
    if is_gfx7:
        directives += [define_directive("reserve_flat_scratch", NO_FIELD, 1, maximum=1)]
    directives += [
        define_directive("dx10_clamp", RSRC1(21), 1),
        define_directive("ieee_mode", RSRC1(23), 1),
    ]
    sgprs = SgprAllocation(max_count=104, addressable_count=104, granule=8, flat_scratch_offset=4)
    compute_unit = ComputeUnit(
        waves_per_simd=10,
        vgprs_per_simd=256,
        sgprs_per_simd=512,
        lds_size=64 << 10,
        lds_granule=512 if is_gfx7 else 256,
        barrier_count=16,
        max_workgroup_lds_size=(64 if is_gfx7 else 32) << 10,
        max_wave_scratch_size=0x1FFF * 1024,
    )
    return Descriptor(target, directives, VgprAllocation({64: 4}), sgprs, compute_unit)
