"""The prologue and the end padding of kernel blocks on gfx12."""

from amdgpu_common.kernel.abi import EndPadding, HsaKernelAbi
from amdgpu_common.kernel.descriptor import Descriptor
from amdgpu_common.kernel.workgroup_ids import TRAP_REGISTER_IDS, create_cluster_sequences
from amdgpu_core.plugin import Target

from .processors import GFX1250
from .registers import registers

_S_CODE_END = 0xBF9F0000
_GFX1250_PROLOGUE = (
    "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1",  # the replay mode that compiled code selects
    # LLVM 24 requires every kernel to start with this sequence.
    "s_mov_b64 s[64:65], 0",
    "v_nop",
    "global_prefetch_b8 v0, s[64:65] scope:SCOPE_SE",
)


def create_kernel_abi(target: Target, descriptor: Descriptor) -> HsaKernelAbi:
    is_gfx1250 = target.has(GFX1250)
    sequences = create_cluster_sequences("hwreg(HW_REG_IB_STS2, 6, 4)") if is_gfx1250 else TRAP_REGISTER_IDS
    return HsaKernelAbi(
        descriptor,
        registers(target),
        prologue=_GFX1250_PROLOGUE if is_gfx1250 else (),
        workgroup_id_sequences=sequences,
        end_padding=EndPadding(_S_CODE_END, 7, 96),
        load_flags=("nv", "scale_offset") if is_gfx1250 else (),
    )
