"""The plugin for gfx8 and gfx9 (GCN 3 to 5, CDNA 1 to 4)."""

from collections.abc import Callable, Iterable

from amdgpu_common.generation import Generation
from amdgpu_core.plugin import Form, Operand, Rule, Shape, Target, hookimpl
lazy from amdgpu_common.operands.dpp import apply_legacy_bound_ctrl

from .processors import GFX90A, GFX940, TARGETS
lazy from .cdna_atomics import AgprResultScopeRule
lazy from .dpp import warn_about_64_bit_destination

GENERATION = Generation(__name__, TARGETS)
globals().update(GENERATION.hooks())


@hookimpl
def amdgpu_rules(target: Target) -> Iterable[Rule] | None:
    if not (GENERATION.matches_target(target) and target.has(GFX940)):
        return None
    return [AgprResultScopeRule()]


@hookimpl
def amdgpu_operands(target: Target) -> Callable[[Operand], Operand | None] | None:
    if not GENERATION.matches_target(target):
        return None
    return apply_legacy_bound_ctrl


@hookimpl
def amdgpu_encodings(target: Target) -> Callable[[Form], Shape | None] | None:
    if not GENERATION.matches_target(target) or target.has(GFX90A):
        return None
    return warn_about_64_bit_destination
