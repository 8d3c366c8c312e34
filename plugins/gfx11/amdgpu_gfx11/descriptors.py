"""The kernel descriptor and resource limits of gfx11."""

from amdgpu_common.kernel.descriptor import Descriptor
from amdgpu_common.kernel.directives import NO_FIELD, PROPERTIES, RSRC1, RSRC2, RSRC3, define_directive
from amdgpu_common.kernel.resources import ComputeUnit, SgprAllocation, VgprAllocation
from amdgpu_common.processors import CU_MODE
from amdgpu_core.plugin import Target

from .processors import GFX11_7, LARGE_VGPR_FILE


def descriptor(target: Target) -> Descriptor:
    float_modes = define_directive("dx10_clamp", RSRC1(21), 1), define_directive("ieee_mode", RSRC1(23), 1)
    directives = [
        define_directive("enable_private_segment", RSRC2(0)),
        *(() if target.has(GFX11_7) else float_modes),
        define_directive("wavefront_size32", PROPERTIES(10), int(target.wave_size == 32)),
        define_directive("reserve_xnack_mask", NO_FIELD, maximum=1),
        define_directive("fp16_overflow", RSRC1(26)),
        define_directive("workgroup_processor_mode", RSRC1(29), int(not target.has(CU_MODE))),
        define_directive("memory_ordered", RSRC1(30), 1),
        define_directive("forward_progress", RSRC1(31), 1),
        define_directive("shared_vgpr_count", RSRC3(3, 0)),
        define_directive("inst_pref_size", RSRC3(9, 4)),
    ]
    has_large_file = target.has(LARGE_VGPR_FILE)
    # gfx11-generic covers processors with either size of register file.
    blocks_per_granule = (2, 3) if target.is_a("gfx11-generic") else (3 if has_large_file else 2,)
    vgprs = VgprAllocation({32: 8, 64: 4}, blocks_per_granule=blocks_per_granule)
    sgprs = SgprAllocation(max_count=108, addressable_count=106)
    workgroup_processor = ComputeUnit(
        waves_per_simd=16,
        vgprs_per_simd=768 if has_large_file else 512,
        lds_size=128 << 10,
        lds_granule=1024,
        barrier_count=32,
        max_workgroup_lds_size=64 << 10,
        max_wave_scratch_size=0x7FFF * 256,
    )
    return Descriptor(target, directives, vgprs, sgprs, workgroup_processor, packs_workitem_ids=True, end_padding=256)
