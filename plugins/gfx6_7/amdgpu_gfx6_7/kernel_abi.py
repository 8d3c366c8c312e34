"""The prologue and the end padding of kernel blocks on gfx6 and gfx7."""

from amdgpu_common.kernel.abi import HsaKernelAbi
from amdgpu_common.kernel.descriptor import Descriptor
from amdgpu_core.plugin import Target

from .registers import registers


def create_kernel_abi(target: Target, descriptor: Descriptor) -> HsaKernelAbi:
    # M0 limits the addresses of LDS instructions.
    return HsaKernelAbi(descriptor, registers(target), lds_prologue=["s_mov_b32 m0, -1"])
