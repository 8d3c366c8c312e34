"""LDSDIR, which loads interpolation parameters. Its `wait_vdst` field waits for earlier VALU instructions."""

from amdgpu_common.encodings.ldsdir import create_ldsdir_variant
from amdgpu_core.plugin import Format, bits

from .valu import VALU

LDSDIR_FORMAT = Format(
    "LDSDIR",
    4,
    {bits(31, 24): 0xCE},
    vdst=bits(7, 0),
    attr_chan=bits(9, 8),
    attr=bits(15, 10),
    wait_vdst=bits(19, 16),
    opcode=bits(21, 20),
)

LDSDIR_VARIANT = create_ldsdir_variant(VALU, LDSDIR_FORMAT, wait_fields=("wait_vdst",))
