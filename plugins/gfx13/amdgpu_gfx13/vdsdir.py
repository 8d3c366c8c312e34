"""VDSDIR, which loads interpolation parameters. It can wait for earlier VALU and vector memory instructions."""

from amdgpu_common.encodings.ldsdir import create_ldsdir_variant
from amdgpu_core.plugin import Format, bit, bits

from .valu import VALU

VDSDIR_FORMAT = Format(
    "VDSDIR",
    4,
    {bits(31, 24): 0xCE},
    vdst=bits(7, 0),
    attr_chan=bits(9, 8),
    attr=bits(15, 10),
    wait_va_vdst=bits(19, 16),
    opcode=bits(21, 20),
    wait_vm_vsrc=bit(23),
)

VDSDIR_VARIANT = create_ldsdir_variant(VALU, VDSDIR_FORMAT, wait_fields=("wait_va_vdst", "wait_vm_vsrc"))
