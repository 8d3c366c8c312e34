"""The kernel descriptor and resource limits of gfx8 and gfx9."""

from amdgpu_common.kernel.descriptor import Descriptor
from amdgpu_common.kernel.directives import NO_FIELD, PROPERTIES, RSRC1, RSRC2, RSRC3, define_directive
from amdgpu_common.kernel.resources import ComputeUnit, SgprAllocation, VgprAllocation
from amdgpu_common.processors import TG_SPLIT
from amdgpu_core.plugin import Target

from .processors import GFX9, GFX90A, GFX940, GFX950, SGPR_INIT_BUG

# In the ISA note of code object version 2, these processors have the next stepping when xnack is on.
_XNACK_STEPPING_VERSIONS = ((9, 0, 0), (9, 0, 2), (9, 0, 4), (9, 0, 6))
# The loader also accepts the versions of two retired names, gfx800 and gfx804.
_OBSOLETE_ISA_VERSIONS = {(8, 0, 2): [(8, 0, 0)], (8, 0, 3): [(8, 0, 4)]}


def descriptor(target: Target) -> Descriptor:
    directives = [
        define_directive("reserve_xnack_mask", NO_FIELD, maximum=1),
        define_directive("dx10_clamp", RSRC1(21), 1),
        define_directive("ieee_mode", RSRC1(23), 1),
    ]
    if target.has(GFX940):
        directives += [define_directive("enable_private_segment", RSRC2(0))]
    else:
        directives += [
            define_directive("user_sgpr_private_segment_buffer", PROPERTIES(0), user_sgprs=4),
            define_directive("user_sgpr_flat_scratch_init", PROPERTIES(5), user_sgprs=2),
            define_directive("system_sgpr_private_segment_wavefront_offset", RSRC2(0)),
            define_directive("reserve_flat_scratch", NO_FIELD, 1, maximum=1),
        ]
    if target.has(GFX9):
        directives += [define_directive("fp16_overflow", RSRC1(26))]
    vgprs = VgprAllocation({64: 4})
    if target.has(GFX90A):
        directives += [
            define_directive("accum_offset", NO_FIELD, None, maximum=256),
            define_directive("tg_split", RSRC3(16), int(target.has(TG_SPLIT))),
            define_directive("user_sgpr_kernarg_preload_length", PROPERTIES(22, 16), user_sgprs=1, maximum=16),
            define_directive("user_sgpr_kernarg_preload_offset", PROPERTIES(31, 23)),
        ]
        vgprs = VgprAllocation({64: 8}, addressable_count=512, accum_offset_field=RSRC3(5, 0))
    sgprs = SgprAllocation(
        max_count=96 if target.has(SGPR_INIT_BUG) else 112,
        addressable_count=102,
        granule=16,
        xnack_mask_offset=4,
        flat_scratch_offset=6,
        always_reserves_flat_scratch=target.has(GFX940),
        always_allocates_max=target.has(SGPR_INIT_BUG),
    )
    lds_size = (160 if target.has(GFX950) else 64) << 10
    compute_unit = ComputeUnit(
        waves_per_simd=8 if target.has(GFX90A) else 10,
        vgprs_per_simd=vgprs.addressable_count,
        sgprs_per_simd=800,
        lds_size=lds_size,
        lds_granule=1280 if target.has(GFX950) else 512,
        barrier_count=16,
        max_workgroup_lds_size=lds_size,
        max_wave_scratch_size=0x1FFF * 1024,
    )
    return Descriptor(
        target,
        directives,
        vgprs,
        sgprs,
        compute_unit,
        xnack_stepping_versions=_XNACK_STEPPING_VERSIONS,
        obsolete_isa_versions=_OBSOLETE_ISA_VERSIONS.get(target.version, ()),
        packs_workitem_ids=target.has(GFX90A),
        has_preload_header=target.has(GFX90A),
    )
