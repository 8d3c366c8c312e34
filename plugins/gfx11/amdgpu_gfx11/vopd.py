"""The VOPD rules of gfx11."""

from collections.abc import Iterator

from amdgpu_common.encodings.valu import OPTIONAL_E32
from amdgpu_common.encodings.vopd import VOPD_FORMAT, VopdProfiles, VopdRules, create_vopd_shapes
from amdgpu_common.operands.vopd import VgprPort
from amdgpu_core.plugin import WAVE32, Shape, Target, Variant

from .processors import GFX11_7
from .valu import get_valu_features

GFX11_VOPD = VopdRules(
    read_ports=(
        VgprPort(first_flag=0, bank_count=4),
        VgprPort(first_flag=4, bank_count=4),
        VgprPort(first_flag=8, bank_count=2),
    ),
    allows_same_vgpr=False,
    exempts_two_moves=False,
)
GFX11_7_VOPD = GFX11_VOPD._replace(exempts_two_moves=True)


def _create_shapes(profiles: VopdProfiles, target: Target) -> Iterator[Shape]:
    rules = GFX11_7_VOPD if target.has(GFX11_7) else GFX11_VOPD
    return create_vopd_shapes(get_valu_features(target), rules, profiles)


VOPD_VARIANT = Variant(VOPD_FORMAT, _create_shapes, OPTIONAL_E32, requires=WAVE32)
