"""The plugin for gfx12 (RDNA 4 and gfx125x)."""

from collections.abc import Iterable

from amdgpu_common.generation import Generation
from amdgpu_core.plugin import Rule, Target, hookimpl

from .processors import GFX1250, TARGETS
lazy from .cache_policy import RULES
lazy from .packed_f32 import PACKED_F32_RULES

GENERATION = Generation(__name__, TARGETS, has_version=True)
globals().update(GENERATION.hooks())


@hookimpl
def amdgpu_rules(target: Target) -> Iterable[Rule] | None:
    if not GENERATION.matches_target(target):
        return None
    if not target.has(GFX1250):
        return RULES
    return (*RULES, *PACKED_F32_RULES)
