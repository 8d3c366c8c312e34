"""The processors of gfx11 (RDNA 3, RDNA 3.5 and gfx11.7), and the features that distinguish them."""

from amdgpu_common.processors import REAL_TRUE16, create_dual_wave_target
from amdgpu_core.plugin import LLVM24, Feature, Target

FAMILY = "gfx11"

GFX11_5 = Feature("gfx11-5-insts")
GFX11_7 = Feature("gfx11-7-insts")
LARGE_VGPR_FILE = Feature("1.5x-vgprs")
BEFORE_GFX11_7 = ~GFX11_7


def _create_target(name: str, machine: int, *target_features: Feature, generic_of: str = "") -> Target:
    return create_dual_wave_target(name, FAMILY, machine, target_features, [REAL_TRUE16], generic_of)


TARGETS = (
    _create_target("gfx1100", 0x41, LARGE_VGPR_FILE),
    _create_target("gfx1101", 0x46, LARGE_VGPR_FILE),
    _create_target("gfx1102", 0x47),
    _create_target("gfx1103", 0x44),
    _create_target("gfx1150", 0x43, GFX11_5),
    _create_target("gfx1151", 0x4A, GFX11_5, LARGE_VGPR_FILE),
    _create_target("gfx1152", 0x55, GFX11_5),
    _create_target("gfx1153", 0x58, GFX11_5),
    _create_target("gfx1154", 0x57, GFX11_5, LLVM24),
    _create_target("gfx1170", 0x5D, GFX11_5, GFX11_7, LLVM24),
    _create_target("gfx1171", 0x5E, GFX11_5, GFX11_7, LLVM24),
    _create_target("gfx1172", 0x5C, GFX11_5, GFX11_7, LLVM24),
    _create_target("gfx11-generic", 0x54, generic_of="gfx1103")._replace(
        covers=("gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153", "gfx1154")
    ),
    _create_target("gfx11-7-generic", 0x62, GFX11_5, GFX11_7, LLVM24, generic_of="gfx1170")._replace(
        covers=("gfx1170", "gfx1171", "gfx1172")
    ),
)
