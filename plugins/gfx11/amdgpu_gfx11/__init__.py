"""The plugin for gfx11 (RDNA 3, RDNA 3.5 and gfx11.7)."""

from amdgpu_common.generation import Generation

from .processors import TARGETS

GENERATION = Generation(__name__, TARGETS, has_version=True)
globals().update(GENERATION.hooks())
