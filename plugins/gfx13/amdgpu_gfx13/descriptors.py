"""The kernel descriptor and resource limits of gfx13."""

from amdgpu_common.kernel.descriptor import Descriptor
from amdgpu_common.kernel.directives import NO_FIELD, PROPERTIES, RSRC1, RSRC2, RSRC3, define_directive
from amdgpu_common.kernel.resources import ComputeUnit, SgprAllocation, VgprAllocation
from amdgpu_common.processors import CU_MODE
from amdgpu_core.plugin import Target


def descriptor(target: Target) -> Descriptor:
    directives = [
        define_directive("user_sgpr_count", RSRC2(6, 1)),
        define_directive("enable_private_segment", RSRC2(0)),
        define_directive("wavefront_size32", PROPERTIES(10), int(target.wave_size == 32)),
        define_directive("reserve_xnack_mask", NO_FIELD, maximum=1),
        define_directive("fp16_overflow", RSRC1(26)),
        define_directive("workgroup_processor_mode", RSRC1(29), int(not target.has(CU_MODE))),
        define_directive("memory_ordered", RSRC1(30), 1),
        define_directive("forward_progress", RSRC1(31), 1),
        define_directive("inst_pref_size", RSRC3(11, 4)),
        define_directive("round_robin_scheduling", RSRC1(21)),
        define_directive("named_barrier_count", RSRC3(16, 14)),
    ]
    vgprs = VgprAllocation({32: 8, 64: 4}, blocks_per_granule=(3,))
    sgprs = SgprAllocation(max_count=108, addressable_count=106)
    workgroup_processor = ComputeUnit(
        waves_per_simd=16,
        vgprs_per_simd=768,
        lds_size=192 << 10,
        lds_granule=1024,
        barrier_count=32,
        max_workgroup_lds_size=192 << 10,
        max_wave_scratch_size=0x3FFFF * 256,
    )
    return Descriptor(
        target,
        directives,
        vgprs,
        sgprs,
        workgroup_processor,
        max_user_sgpr_count=32,
        packs_workitem_ids=True,
        has_workgroup_id_sgprs=False,
        end_padding=256,
    )
