"""Image instructions without a sampler."""

from amdgpu_common.profiles import image

VIMAGE = (
    (0x00, "image_load", image.LOAD),
    (0x01, "image_load_mip", image.LOAD_MIP),
    (0x02, "image_load_pck", image.LOAD_PCK),
    (0x03, "image_load_pck_sgn", image.LOAD_PCK),
    (0x04, "image_load_mip_pck", image.LOAD_MIP_PCK),
    (0x05, "image_load_mip_pck_sgn", image.LOAD_MIP_PCK),
    (0x08, "image_store", image.STORE),
    (0x09, "image_store_mip", image.STORE_MIP),
    (0x0A, "image_store_pck", image.STORE_PCK),
    (0x0B, "image_store_mip_pck", image.STORE_MIP_PCK),
    (0x0E, "image_get_resinfo", image.GET_RESINFO),
    (0x0F, "image_atomic_swap", image.ATOMIC),
    (0x10, "image_atomic_cmpswap", image.CMPSWAP),
    (0x11, "image_atomic_add_uint", image.ATOMIC),
    (0x12, "image_atomic_sub_uint", image.ATOMIC),
    (0x14, "image_atomic_min_int", image.ATOMIC),
    (0x15, "image_atomic_min_uint", image.ATOMIC),
    (0x16, "image_atomic_max_int", image.ATOMIC),
    (0x17, "image_atomic_max_uint", image.ATOMIC),
    (0x18, "image_atomic_and", image.ATOMIC),
    (0x19, "image_atomic_or", image.ATOMIC),
    (0x1A, "image_atomic_xor", image.ATOMIC),
    (0x1B, "image_atomic_inc_uint", image.ATOMIC),
    (0x1C, "image_atomic_dec_uint", image.ATOMIC),
    (0x1E, "image_atomic_min_num_flt", image.ATOMIC_FLOAT),
    (0x1F, "image_atomic_max_num_flt", image.ATOMIC_FLOAT),
    (0x83, "image_atomic_add_flt", image.ATOMIC_FLOAT),
    (0x86, "image_atomic_pk_add_f16", image.ATOMIC_FLOAT),
    (0x87, "image_atomic_pk_add_bf16", image.ATOMIC_FLOAT),
)

# The mnemonics of earlier generations.
ALIASES = {
    "image_atomic_add": "image_atomic_add_uint",  # 0x11
    "image_atomic_sub": "image_atomic_sub_uint",  # 0x12
    "image_atomic_smin": "image_atomic_min_int",  # 0x14
    "image_atomic_umin": "image_atomic_min_uint",  # 0x15
    "image_atomic_smax": "image_atomic_max_int",  # 0x16
    "image_atomic_umax": "image_atomic_max_uint",  # 0x17
    "image_atomic_inc": "image_atomic_inc_uint",  # 0x1B
    "image_atomic_dec": "image_atomic_dec_uint",  # 0x1C
    "image_atomic_min_flt": "image_atomic_min_num_flt",  # 0x1E
    "image_atomic_max_flt": "image_atomic_max_num_flt",  # 0x1F
}
