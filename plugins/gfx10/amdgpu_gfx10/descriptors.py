"""The kernel descriptor and resource limits of gfx10."""

from amdgpu_common.kernel.descriptor import Descriptor
from amdgpu_common.kernel.directives import NO_FIELD, PROPERTIES, RSRC1, RSRC2, RSRC3, define_directive
from amdgpu_common.kernel.resources import ComputeUnit, SgprAllocation, VgprAllocation
from amdgpu_common.processors import CU_MODE
from amdgpu_core.plugin import Target

from .processors import GFX10_3


def descriptor(target: Target) -> Descriptor:
    directives = [
        define_directive("user_sgpr_private_segment_buffer", PROPERTIES(0), user_sgprs=4),
        define_directive("user_sgpr_flat_scratch_init", PROPERTIES(5), user_sgprs=2),
        define_directive("system_sgpr_private_segment_wavefront_offset", RSRC2(0)),
        define_directive("reserve_flat_scratch", NO_FIELD, 1, maximum=1),
        define_directive("dx10_clamp", RSRC1(21), 1),
        define_directive("ieee_mode", RSRC1(23), 1),
        define_directive("wavefront_size32", PROPERTIES(10), int(target.wave_size == 32)),
        define_directive("reserve_xnack_mask", NO_FIELD, maximum=1),
        define_directive("fp16_overflow", RSRC1(26)),
        define_directive("workgroup_processor_mode", RSRC1(29), int(not target.has(CU_MODE))),
        define_directive("memory_ordered", RSRC1(30), 1),
        define_directive("forward_progress", RSRC1(31), 1),
        define_directive("shared_vgpr_count", RSRC3(3, 0)),
    ]
    is_rdna2 = target.has(GFX10_3)
    vgprs = VgprAllocation({32: 8, 64: 4}, blocks_per_granule=(2 if is_rdna2 else 1,))
    sgprs = SgprAllocation(max_count=108, addressable_count=106)
    workgroup_processor = ComputeUnit(
        waves_per_simd=16 if is_rdna2 else 20,
        vgprs_per_simd=512,
        lds_size=128 << 10,
        lds_granule=1024 if is_rdna2 else 512,
        barrier_count=32,
        max_workgroup_lds_size=64 << 10,
        max_wave_scratch_size=0x1FFF * 1024,
    )
    return Descriptor(target, directives, vgprs, sgprs, workgroup_processor, end_padding=3 * 64)
