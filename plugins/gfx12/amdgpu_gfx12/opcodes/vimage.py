"""Image instructions without a sampler, and tensor transfers."""

from amdgpu_common.operands.cache_policy import MemoryOperation
from amdgpu_common.profiles import image

from ..processors import GFX1250, RDNA4

_RAY_DUAL = image.RayProfile(10, (2, 2, 3, 3, 2), updates_address=True)
_RAY_BVH8 = image.RayProfile(10, (2, 2, 3, 3, 1), updates_address=True)

VIMAGE = (
    (0x00, "image_load", image.LOAD, RDNA4),
    (0x01, "image_load_mip", image.LOAD_MIP, RDNA4),
    (0x02, "image_load_pck", image.LOAD_PCK, RDNA4),
    (0x03, "image_load_pck_sgn", image.LOAD_PCK, RDNA4),
    (0x04, "image_load_mip_pck", image.LOAD_MIP_PCK, RDNA4),
    (0x05, "image_load_mip_pck_sgn", image.LOAD_MIP_PCK, RDNA4),
    (0x06, "image_store", image.STORE, RDNA4),
    (0x07, "image_store_mip", image.STORE_MIP, RDNA4),
    (0x08, "image_store_pck", image.STORE_PCK, RDNA4),
    (0x09, "image_store_mip_pck", image.STORE_MIP_PCK, RDNA4),
    (0x0A, "image_atomic_swap", image.ATOMIC, RDNA4),
    (0x0B, "image_atomic_cmpswap", image.CMPSWAP, RDNA4),
    (0x0C, "image_atomic_add_uint", image.ATOMIC, RDNA4),
    (0x0D, "image_atomic_sub_uint", image.ATOMIC, RDNA4),
    (0x0E, "image_atomic_min_int", image.ATOMIC, RDNA4),
    (0x0F, "image_atomic_min_uint", image.ATOMIC, RDNA4),
    (0x10, "image_atomic_max_int", image.ATOMIC, RDNA4),
    (0x11, "image_atomic_max_uint", image.ATOMIC, RDNA4),
    (0x12, "image_atomic_and", image.ATOMIC, RDNA4),
    (0x13, "image_atomic_or", image.ATOMIC, RDNA4),
    (0x14, "image_atomic_xor", image.ATOMIC, RDNA4),
    (0x15, "image_atomic_inc_uint", image.ATOMIC, RDNA4),
    (0x16, "image_atomic_dec_uint", image.ATOMIC, RDNA4),
    (0x17, "image_get_resinfo", image.GET_RESINFO, RDNA4),
    (0x19, "image_bvh_intersect_ray", image.RAY_BVH32, RDNA4),
    (0x1A, "image_bvh64_intersect_ray", image.RAY_BVH64, RDNA4),
    (0x80, "image_bvh_dual_intersect_ray", _RAY_DUAL, RDNA4),
    (0x81, "image_bvh8_intersect_ray", _RAY_BVH8, RDNA4),
    (0x83, "image_atomic_add_flt", image.ATOMIC_FLOAT, RDNA4),
    (0x84, "image_atomic_min_flt", image.ATOMIC_FLOAT, RDNA4),
    (0x85, "image_atomic_max_flt", image.ATOMIC_FLOAT, RDNA4),
    (0x86, "image_atomic_pk_add_f16", image.ATOMIC_FLOAT, RDNA4),
    (0x87, "image_atomic_pk_add_bf16", image.ATOMIC_FLOAT, RDNA4),
)

VIMAGE_TENSOR = (
    (0xC4, "tensor_load_to_lds", MemoryOperation.LOAD, GFX1250),
    (0xC5, "tensor_store_from_lds", MemoryOperation.STORE, GFX1250),
)

ALIASES = {
    "image_atomic_add": "image_atomic_add_uint",  # 0x0C
    "image_atomic_sub": "image_atomic_sub_uint",  # 0x0D
    "image_atomic_smin": "image_atomic_min_int",  # 0x0E
    "image_atomic_umin": "image_atomic_min_uint",  # 0x0F
    "image_atomic_smax": "image_atomic_max_int",  # 0x10
    "image_atomic_umax": "image_atomic_max_uint",  # 0x11
    "image_atomic_inc": "image_atomic_inc_uint",  # 0x15
    "image_atomic_dec": "image_atomic_dec_uint",  # 0x16
    "bvh_intersect_ray": "image_bvh_intersect_ray",  # 0x19
    "bvh64_intersect_ray": "image_bvh64_intersect_ray",  # 0x1A
    "bvh_dual_intersect_ray": "image_bvh_dual_intersect_ray",  # 0x80
    "bvh8_intersect_ray": "image_bvh8_intersect_ray",  # 0x81
    "image_atomic_fmin": "image_atomic_min_flt",  # 0x84
    "image_atomic_min_num_flt": "image_atomic_min_flt",  # 0x84
    "image_atomic_fmax": "image_atomic_max_flt",  # 0x85
    "image_atomic_max_num_flt": "image_atomic_max_flt",  # 0x85
}
