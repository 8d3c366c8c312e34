"""The prologue and the end padding of kernel blocks on gfx13."""

from amdgpu_common.kernel.abi import EndPadding, HsaKernelAbi
from amdgpu_common.kernel.descriptor import Descriptor
from amdgpu_common.kernel.workgroup_ids import create_cluster_sequences
from amdgpu_core.plugin import Target

from .registers import registers

_S_CODE_END = 0xBF9F0000


def create_kernel_abi(target: Target, descriptor: Descriptor) -> HsaKernelAbi:
    return HsaKernelAbi(
        descriptor,
        registers(target),
        workgroup_id_sequences=create_cluster_sequences("hwreg(HW_REG_IB_STS2, 6, 4)"),
        end_padding=EndPadding(_S_CODE_END, 7, 96),
        load_flags=("nv", "scale_offset"),
    )
