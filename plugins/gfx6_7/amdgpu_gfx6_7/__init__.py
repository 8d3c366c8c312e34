"""The plugin for gfx6 and gfx7 (GCN 1 and 2)."""

from collections.abc import Callable

from amdgpu_common.generation import Generation
from amdgpu_core.plugin import Form, Shape, Target, hookimpl

from .processors import TARGETS
lazy from .clamp import restrict_clamp

GENERATION = Generation(__name__, TARGETS)
globals().update(GENERATION.hooks())


@hookimpl
def amdgpu_encodings(target: Target) -> Callable[[Form], Shape | None] | None:
    if not GENERATION.matches_target(target):
        return None
    return restrict_clamp
