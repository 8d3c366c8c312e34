"""The VOPD rules of gfx12, and the VOPD3 rules of gfx125x."""

from collections.abc import Iterator

from amdgpu_common.encodings.valu import OPTIONAL_E32
from amdgpu_common.encodings.vopd import VOPD_FORMAT, VopdProfiles, VopdRules, create_vopd_shapes
from amdgpu_common.encodings.vopd3 import (
    VOPD3_FORMAT,
    create_folded_shapes,
    create_unfolded_shapes,
    create_vopd3_shapes,
)
from amdgpu_common.operands.vopd import VgprPort
from amdgpu_common.profiles.vopd import DOT2ACC_BF16
from amdgpu_core.plugin import LLVM24, WAVE32, Shape, Target, Variant

from .processors import GFX1250
from .valu import get_valu_features

GFX12_VOPD = VopdRules(
    read_ports=(
        VgprPort(first_flag=0, bank_count=4),
        VgprPort(first_flag=4, bank_count=4),
        VgprPort(first_flag=8, bank_count=2),
    ),
    allows_same_vgpr=True,
    exempts_two_moves=True,
)
GFX1250_VOPD3 = VopdRules(
    read_ports=(
        VgprPort(first_flag=0, bank_count=4),
        VgprPort(first_flag=4, bank_count=4),
        VgprPort(first_flag=8, bank_count=4),
    ),
    allows_same_vgpr=True,
    exempts_two_moves=True,
)


def _create_vopd_shapes(profiles: VopdProfiles, target: Target) -> Iterator[Shape]:
    features = get_valu_features(target)
    if target.has(GFX1250):
        return create_unfolded_shapes(features, GFX12_VOPD, profiles)
    return create_vopd_shapes(features, GFX12_VOPD, profiles)


def _create_vopd3_shapes(profiles: VopdProfiles, target: Target) -> Iterator[Shape]:
    # With LLVM 22's encodings, the bf16 dot product keeps the bytes of lines that violate the bank rule.
    is_exempt = DOT2ACC_BF16 in profiles and not target.has(LLVM24)
    rules = GFX1250_VOPD3._replace(read_ports=()) if is_exempt else GFX1250_VOPD3
    return create_vopd3_shapes(get_valu_features(target), rules, profiles)


def _create_folded_shapes(profiles: VopdProfiles, target: Target) -> Iterator[Shape]:
    return create_folded_shapes(get_valu_features(target), GFX12_VOPD, profiles)


VOPD_VARIANT = Variant(VOPD_FORMAT, _create_vopd_shapes, OPTIONAL_E32, requires=WAVE32)
VOPD3_VARIANT = Variant(VOPD3_FORMAT, _create_vopd3_shapes, requires=GFX1250)
FOLDING_VOPD_VARIANT = Variant(VOPD_FORMAT, _create_folded_shapes, OPTIONAL_E32, requires=WAVE32 & GFX1250)
