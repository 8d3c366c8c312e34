"""The processors of gfx8 and gfx9 (GCN 3 to 5, CDNA 1 to 4), and the features that distinguish them."""

from amdgpu_common.processors import TG_SPLIT, parse_version
from amdgpu_core.plugin import SRAMECC, XNACK, Feature, Target, features

FAMILY = "gfx8_9"

GFX9 = Feature("gfx9-insts")
UNPACKED_D16 = Feature("unpacked-d16-vmem")
SGPR_INIT_BUG = Feature("sgpr-init-bug")
MAD_MIX = Feature("mad-mix-insts")
FMA_MIX = Feature("fma-mix-insts")
GFX906 = Feature("gfx906-insts")
GFX908 = Feature("gfx908-insts")
GFX90A = Feature("gfx90a-insts")
GFX940 = Feature("gfx940-insts")
GFX950 = Feature("gfx950-insts")
FP8 = Feature("fp8-insts")
XF32 = Feature("xf32-insts")

GFX8_ONLY = ~GFX9
PACKED_D16 = ~UNPACKED_D16
GRAPHICS = ~GFX90A
GFX9_GRAPHICS = GFX9 & GRAPHICS
CDNA1_ONLY = GFX908 & ~GFX90A
CDNA2_ONLY = GFX90A & ~GFX940
BEFORE_GFX940 = ~GFX940
BEFORE_GFX950 = ~GFX950


_VEGA20 = (GFX9, FMA_MIX, GFX906)
_CDNA1 = (*_VEGA20, GFX908)
_CDNA2 = (*_CDNA1, GFX90A)
_CDNA3 = (*_CDNA2, GFX940)


def _create_target(
    name: str, machine: int, *target_features: Feature, aliases: tuple[str, ...] = (), generic_of: str = ""
) -> Target:
    """A generic target takes its version from the processor `generic_of`."""
    switches = [XNACK] * (UNPACKED_D16 not in target_features or name == "gfx801")
    switches += [SRAMECC] * (GFX906 in target_features)
    switches += [TG_SPLIT] * (GFX90A in target_features)
    return Target(
        name,
        FAMILY,
        parse_version(generic_of or name),
        machine,
        features(*target_features),
        aliases,
        switches=features(*switches),
        generic_version=int(bool(generic_of)),
    )


TARGETS = (
    _create_target("gfx801", 0x28, UNPACKED_D16, aliases=("carrizo",)),
    _create_target("gfx802", 0x29, UNPACKED_D16, SGPR_INIT_BUG, aliases=("iceland", "tonga")),
    _create_target("gfx803", 0x2A, UNPACKED_D16, aliases=("fiji", "polaris10", "polaris11")),
    _create_target("gfx805", 0x3C, UNPACKED_D16, SGPR_INIT_BUG, aliases=("tongapro",)),
    _create_target("gfx810", 0x2B, aliases=("stoney",)),
    _create_target("gfx900", 0x2C, GFX9, MAD_MIX),
    _create_target("gfx902", 0x2D, GFX9, MAD_MIX),
    _create_target("gfx904", 0x2E, GFX9, FMA_MIX),
    _create_target("gfx906", 0x2F, *_VEGA20),
    _create_target("gfx908", 0x30, *_CDNA1),
    _create_target("gfx909", 0x31, GFX9, MAD_MIX),
    _create_target("gfx90a", 0x3F, *_CDNA2),
    _create_target("gfx90c", 0x32, GFX9, MAD_MIX),
    _create_target("gfx940", 0x40, *_CDNA3, FP8, XF32),
    _create_target("gfx941", 0x4B, *_CDNA3, FP8, XF32),
    _create_target("gfx942", 0x4C, *_CDNA3, FP8, XF32),
    _create_target("gfx950", 0x4F, *_CDNA3, FP8, GFX950),
    _create_target("gfx9-generic", 0x51, GFX9, generic_of="gfx900")._replace(
        covers=("gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c")
    ),
    _create_target("gfx9-4-generic", 0x5F, *_CDNA3, generic_of="gfx940")._replace(covers=("gfx942", "gfx950")),
)
