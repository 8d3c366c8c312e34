"""The plugin for gfx13."""

from collections.abc import Iterable

from amdgpu_common.generation import Generation
from amdgpu_core.plugin import Rule, Target, hookimpl

from .processors import TARGETS
lazy from .cache_policy import RULES

GENERATION = Generation(__name__, TARGETS, has_version=True)
globals().update(GENERATION.hooks())


@hookimpl
def amdgpu_rules(target: Target) -> Iterable[Rule] | None:
    return RULES if GENERATION.matches_target(target) else None
