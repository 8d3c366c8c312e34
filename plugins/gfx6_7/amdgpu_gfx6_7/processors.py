"""The processors of gfx6 and gfx7 (GCN 1 and 2), and the features that distinguish them."""

from amdgpu_common.processors import parse_version
from amdgpu_core.plugin import Feature, Target, features

FAMILY = "gfx6_7"

GFX7 = Feature("gfx7-insts")
GFX6_ONLY = ~GFX7


def _create_target(name: str, machine: int, *target_features: Feature, aliases: tuple[str, ...] = ()) -> Target:
    return Target(name, FAMILY, parse_version(name), machine, features(*target_features), aliases)


TARGETS = (
    _create_target("gfx600", 0x20, aliases=("tahiti",)),
    _create_target("gfx601", 0x21, aliases=("pitcairn", "verde")),
    _create_target("gfx602", 0x3A, aliases=("hainan", "oland")),
    _create_target("gfx700", 0x22, GFX7, aliases=("kaveri",)),
    _create_target("gfx701", 0x23, GFX7, aliases=("hawaii",)),
    _create_target("gfx702", 0x24, GFX7),
    _create_target("gfx703", 0x25, GFX7, aliases=("kabini", "mullins")),
    _create_target("gfx704", 0x26, GFX7, aliases=("bonaire",)),
    _create_target("gfx705", 0x3B, GFX7),
)
