"""The prologue and the end padding of kernel blocks on gfx10."""

from amdgpu_common.kernel.abi import EndPadding, HsaKernelAbi
from amdgpu_common.kernel.descriptor import Descriptor
from amdgpu_core.plugin import Target

from .registers import registers

_S_CODE_END = 0xBF9F0000


def create_kernel_abi(target: Target, descriptor: Descriptor) -> HsaKernelAbi:
    return HsaKernelAbi(descriptor, registers(target), end_padding=EndPadding(_S_CODE_END, 6, 48))
