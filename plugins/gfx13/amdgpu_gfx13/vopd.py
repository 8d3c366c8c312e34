"""The VOPD and VOPD3 rules of gfx13."""

from amdgpu_common.encodings.valu import OPTIONAL_E32
from amdgpu_common.encodings.vopd import VOPD_FORMAT, VopdProfiles, VopdRules
from amdgpu_common.encodings.vopd3 import (
    VOPD3_FORMAT,
    create_folded_shapes,
    create_unfolded_shapes,
    create_vopd3_shapes,
)
from amdgpu_common.operands.vopd import VgprPort
from amdgpu_core.plugin import WAVE32, Variant

from .valu import VALU

_SRC0_PORT, _SRC1_PORT = VgprPort(first_flag=0, bank_count=4), VgprPort(first_flag=4, bank_count=4)
GFX13_VOPD = VopdRules(
    read_ports=(_SRC0_PORT, _SRC1_PORT, VgprPort(first_flag=8, bank_count=2)),
    allows_same_vgpr=True,
    exempts_two_moves=True,
)
GFX13_VOPD3 = GFX13_VOPD._replace(read_ports=(_SRC0_PORT, _SRC1_PORT, VgprPort(first_flag=8, bank_count=4)))

VOPD_VARIANT: Variant[VopdProfiles] = VALU.create_variant(
    VOPD_FORMAT,
    lambda features, profiles, _: create_unfolded_shapes(features, GFX13_VOPD, profiles),
    OPTIONAL_E32,
    requires=WAVE32,
)
VOPD3_VARIANT: Variant[VopdProfiles] = VALU.create_variant(
    VOPD3_FORMAT, lambda features, profiles, _: create_vopd3_shapes(features, GFX13_VOPD3, profiles), requires=WAVE32
)
FOLDING_VOPD_VARIANT: Variant[VopdProfiles] = VALU.create_variant(
    VOPD_FORMAT,
    lambda features, profiles, _: create_folded_shapes(features, GFX13_VOPD, profiles),
    OPTIONAL_E32,
    requires=WAVE32,
)
