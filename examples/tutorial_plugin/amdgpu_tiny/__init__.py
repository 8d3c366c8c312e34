"""Two imaginary GPUs: tiny1, defined from scratch, and tiny2, derived from it."""

from amdgpu_core.plugin import Derived, Feature, Target, hookimpl

lazy from .instructions import INSTRUCTIONS
lazy from .operands import GENERAL

WIDE_MULTIPLIER = Feature("wide-multiplier")


@hookimpl
def amdgpu_targets():
    return [
        Target("tiny1", family="tiny", version=(1, 0, 0), machine=0xE0, wave_sizes=(32,), padding=bytes(4)),
        Derived("tiny2", extends="tiny1", machine=0xE1, adds=(WIDE_MULTIPLIER,)),
    ]


@hookimpl
def amdgpu_registers(target):
    if target.family == "tiny":
        return [GENERAL]


@hookimpl
def amdgpu_instructions(target):
    if target.family == "tiny":
        return INSTRUCTIONS
