"""The prologue and the end padding of kernel blocks on gfx8 and gfx9."""

from amdgpu_common.kernel.abi import EndPadding, HsaKernelAbi
from amdgpu_common.kernel.descriptor import Descriptor
from amdgpu_core.plugin import Target

from .processors import GFX9, GFX90A
from .registers import registers

_S_NOP = 0xBF800000


def create_kernel_abi(target: Target, descriptor: Descriptor) -> HsaKernelAbi:
    return HsaKernelAbi(
        descriptor,
        registers(target),
        lds_prologue=[] if target.has(GFX9) else ["s_mov_b32 m0, -1"],  # M0 limits the addresses of LDS instructions.
        end_padding=EndPadding(_S_NOP, 6, 256) if target.has(GFX90A) else None,
    )
