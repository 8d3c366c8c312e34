"""The plugin for gfx10 (RDNA 1 and 2)."""

from collections.abc import Callable

from amdgpu_common.generation import Generation
from amdgpu_core.plugin import Operand, Target, hookimpl
lazy from amdgpu_common.operands.dpp import apply_legacy_bound_ctrl

from .processors import TARGETS

GENERATION = Generation(__name__, TARGETS, has_version=True)
globals().update(GENERATION.hooks())


@hookimpl
def amdgpu_operands(target: Target) -> Callable[[Operand], Operand | None] | None:
    if not GENERATION.matches_target(target):
        return None
    return apply_legacy_bound_ctrl
