"""The prologue and the end padding of kernel blocks on gfx11."""

from amdgpu_common.kernel.abi import EndPadding, HsaKernelAbi
from amdgpu_common.kernel.descriptor import Descriptor
from amdgpu_core.plugin import Target

from .registers import registers

_S_CODE_END = 0xBF9F0000


def create_kernel_abi(target: Target, descriptor: Descriptor) -> HsaKernelAbi:
    # An erratum of these processors requires 16 initialized SGPRs in wave32.
    has_sgpr_erratum = target.is_a("gfx1100", "gfx1102", "gfx11-generic")
    return HsaKernelAbi(
        descriptor,
        registers(target),
        min_wave32_entry_sgprs=16 if has_sgpr_erratum else 0,
        end_padding=EndPadding(_S_CODE_END, 7, 96),
    )
