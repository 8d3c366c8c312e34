"""The operands of WMMA and SWMMAC.

Before gfx11.7, each group of 16 lanes holds all of A and B, so only C and D are narrower in wave64.
"""

from collections.abc import Iterator

from amdgpu_common.constants import F32, F64
from amdgpu_common.encodings.matrix import create_distributed_wmma_shape, create_wmma_modifiers, create_wmma_operands
from amdgpu_common.encodings.valu import OPTIONAL_E64, get_state_reads
from amdgpu_common.operands.vop3p import create_source_bits
from amdgpu_common.profiles.matrix import WmmaProfile
from amdgpu_core.plugin import Shape, Target, Variant

from .processors import GFX11_7
from .registers import registers
from .valu import VOP3P_FORMAT, get_valu_features


def _create_shapes(profile: WmmaProfile, target: Target) -> Iterator[Shape]:
    layout = VOP3P_FORMAT
    if target.has(GFX11_7):
        yield create_distributed_wmma_shape(get_valu_features(target), profile, layout)
        return
    # In wave32, LLVM parses a constant C as a double. Both types have the same inline values.
    c_type = F64.with_width(8) if target.wave_size == 32 else F32.with_width(4)
    half_selects = (
        create_source_bits("op_sel", layout.op_sel),
        create_source_bits("op_sel_hi", layout.op_sel_hi, default_bit=1),
    )
    yield Shape(
        create_wmma_operands(registers(target), profile._replace(c_type=c_type), layout),
        (*(half_selects if profile.has_op_sel else ()), *create_wmma_modifiers(profile, layout)),
        fixed={layout.op_sel_hi: 0b111},
        reads=get_state_reads(profile.c_type),
    )


WMMA_VARIANT = Variant(VOP3P_FORMAT, _create_shapes, OPTIONAL_E64)
