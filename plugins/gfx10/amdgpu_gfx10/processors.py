"""The processors of gfx10 (RDNA 1 and 2), and the features that distinguish them."""

from amdgpu_common.processors import create_dual_wave_target
from amdgpu_core.plugin import XNACK, Feature, Target

FAMILY = "gfx10"

GFX10_3 = Feature("gfx10-3-insts")
DOT = Feature("dot-insts")
RAY_TRACING = Feature("gfx10_a-encoding")
RDNA1_ONLY = ~GFX10_3


_RDNA2 = (GFX10_3, DOT, RAY_TRACING)


def _create_target(name: str, machine: int, *target_features: Feature, generic_of: str = "") -> Target:
    return create_dual_wave_target(
        name, FAMILY, machine, target_features, [XNACK] * (GFX10_3 not in target_features), generic_of
    )


TARGETS = (
    _create_target("gfx1010", 0x33),
    _create_target("gfx1011", 0x34, DOT),
    _create_target("gfx1012", 0x35, DOT),
    _create_target("gfx1013", 0x42, RAY_TRACING),
    _create_target("gfx1030", 0x36, *_RDNA2),
    _create_target("gfx1031", 0x37, *_RDNA2),
    _create_target("gfx1032", 0x38, *_RDNA2),
    _create_target("gfx1033", 0x39, *_RDNA2),
    _create_target("gfx1034", 0x3E, *_RDNA2),
    _create_target("gfx1035", 0x3D, *_RDNA2),
    _create_target("gfx1036", 0x45, *_RDNA2),
    _create_target("gfx10-1-generic", 0x52, generic_of="gfx1010")._replace(
        covers=("gfx1010", "gfx1011", "gfx1012", "gfx1013")
    ),
    _create_target("gfx10-3-generic", 0x53, *_RDNA2, generic_of="gfx1030")._replace(
        covers=("gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036")
    ),
)
