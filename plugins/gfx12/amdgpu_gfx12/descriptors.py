"""The kernel descriptor and resource limits of gfx12."""

from functools import partial

from amdgpu_common.kernel.descriptor import Descriptor
from amdgpu_common.kernel.directives import NO_FIELD, PROPERTIES, RSRC1, RSRC2, RSRC3, define_directive
from amdgpu_common.kernel.resources import ComputeUnit, SgprAllocation, VgprAllocation
from amdgpu_common.processors import CU_MODE
from amdgpu_core.plugin import Target

from .processors import GFX1250, LARGE_VGPR_FILE

_create_descriptor = partial(Descriptor, packs_workitem_ids=True, has_workgroup_id_sgprs=False, end_padding=256)


def descriptor(target: Target) -> Descriptor:
    directives = [
        define_directive("enable_private_segment", RSRC2(0)),
        define_directive("wavefront_size32", PROPERTIES(10), int(target.wave_size == 32)),
        define_directive("reserve_xnack_mask", NO_FIELD, maximum=1),
        define_directive("fp16_overflow", RSRC1(26)),
    ]
    if not target.has(GFX1250):
        directives += [define_directive("workgroup_processor_mode", RSRC1(29), int(not target.has(CU_MODE)))]
    directives += [
        define_directive("memory_ordered", RSRC1(30), 1),
        define_directive("forward_progress", RSRC1(31), 1),
        define_directive("inst_pref_size", RSRC3(11, 4)),
        define_directive("round_robin_scheduling", RSRC1(21)),
    ]
    sgprs = SgprAllocation(max_count=108, addressable_count=106)
    # Both processors of gfx12-generic have the large register file.
    has_large_file = target.has(LARGE_VGPR_FILE) or target.is_a("gfx12-generic")
    workgroup_processor = ComputeUnit(
        waves_per_simd=16,
        vgprs_per_simd=768 if has_large_file else 512,
        lds_size=128 << 10,
        lds_granule=1024,
        barrier_count=32,
        max_workgroup_lds_size=64 << 10,
        max_wave_scratch_size=0x3FFFF * 256,
    )
    if not target.has(GFX1250):
        vgprs = VgprAllocation({32: 8, 64: 4}, blocks_per_granule=(3 if has_large_file else 2,))
        return _create_descriptor(target, directives, vgprs, sgprs, workgroup_processor)
    directives += [
        define_directive("user_sgpr_count", RSRC2(6, 1)),
        define_directive("user_sgpr_kernarg_preload_length", PROPERTIES(22, 16), user_sgprs=1, maximum=32),
        define_directive("user_sgpr_kernarg_preload_offset", PROPERTIES(31, 23)),
        define_directive("named_barrier_count", RSRC3(16, 14)),
    ]
    vgprs = VgprAllocation({32: 16, 64: 8}, addressable_count=1024)
    workgroup_processor = workgroup_processor._replace(
        lds_size=320 << 10, lds_granule=2048, max_workgroup_lds_size=320 << 10
    )
    return _create_descriptor(target, directives, vgprs, sgprs, workgroup_processor, max_user_sgpr_count=32)
