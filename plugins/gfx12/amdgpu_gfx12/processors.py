"""The processors of gfx12 (RDNA 4 and gfx125x), and the features that distinguish them."""

from amdgpu_common.processors import REAL_TRUE16, create_dual_wave_target
from amdgpu_core.plugin import LLVM24, SRAMECC, WAVE32, XNACK, Feature, Target, features

FAMILY = "gfx12"

GFX1250 = Feature("gfx1250-insts")
GFX1251 = Feature("gfx1251-insts")
DENSE_WMMA = Feature("wmma-n16-insts")
"""The WMMA instructions of gfx125x whose inputs are narrower than 32 bits."""
REDUCED_ISA = Feature("gfx12-5-reduced-insts")
"""No SWMMAC, and no cube map, SAD, lerp or normalizing conversion instructions."""
LARGE_VGPR_FILE = Feature("1.5x-vgprs")
FULL_ISA = ~REDUCED_ISA
RDNA4 = ~GFX1250
RDNA4_WAVE32 = RDNA4 & WAVE32
RDNA4_WAVE64 = RDNA4 & ~WAVE32


def _create_target(name: str, machine: int, *target_features: Feature, generic_of: str = "") -> Target:
    if GFX1250 not in target_features:
        return create_dual_wave_target(name, FAMILY, machine, target_features, [REAL_TRUE16], generic_of)
    target = create_dual_wave_target(name, FAMILY, machine, target_features, [REAL_TRUE16, XNACK, SRAMECC], generic_of)
    return target._replace(wave_sizes=(32,), llvm22_switches=features(XNACK))


TARGETS = (
    _create_target("gfx1200", 0x48, LARGE_VGPR_FILE),
    _create_target("gfx1201", 0x4E, LARGE_VGPR_FILE),
    _create_target("gfx1250", 0x49, GFX1250, DENSE_WMMA),
    _create_target("gfx1250-strict", 0xEB, GFX1250, LLVM24),
    _create_target("gfx1251", 0x5A, GFX1250, GFX1251, DENSE_WMMA),
    _create_target("gfx12-generic", 0x59, generic_of="gfx1200")._replace(covers=("gfx1200", "gfx1201")),
    _create_target("gfx12-5-generic", 0x5B, GFX1250, REDUCED_ISA, LLVM24, generic_of="gfx1250")._replace(
        covers=("gfx1250", "gfx1251")
    ),
)
