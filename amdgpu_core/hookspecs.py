"""The hooks through which plugins describe GPUs.

The core calls each hook once for each target and caches the merged results, so no hook is on a hot path. A plugin
returns a result for the targets that it supports, usually selected by `target.family`, and None for other targets.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pluggy

lazy from amdgpu_core.isa.addressing import Addressing
lazy from amdgpu_core.isa.descriptors import DescriptorLayout
lazy from amdgpu_core.isa.forms import Form, Rule, Shape
lazy from amdgpu_core.isa.hazards import Declaration
lazy from amdgpu_core.isa.kernel_abi import KernelAbi
lazy from amdgpu_core.isa.operands import Operand
lazy from amdgpu_core.isa.registers import RegisterFile
lazy from amdgpu_core.isa.scheduling import Scheduling
lazy from amdgpu_core.isa.tables import Instructions
lazy from amdgpu_core.isa.targets import Derived, Target

PROJECT_NAME = "amdgpu"
hookspec = pluggy.HookspecMarker(PROJECT_NAME)
hookimpl = pluggy.HookimplMarker(PROJECT_NAME)


@hookspec
def amdgpu_targets() -> Iterable[Target | Derived] | None:
    """Return the processors that the plugin defines or derives. To keep start-up short, import no instruction table."""


@hookspec
def amdgpu_registers(target: Target) -> Iterable[RegisterFile] | None:
    """Return the register files of `target`."""


@hookspec
def amdgpu_instructions(target: Target) -> Iterable[Instructions] | None:
    """Return the instruction tables, table extensions, mnemonic aliases and removed mnemonics of `target`."""


@hookspec
def amdgpu_operands(target: Target) -> Callable[[Operand], Operand | None] | None:
    """Return a function that maps each operand class in use to its replacement, or to None to keep it."""


@hookspec
def amdgpu_rules(target: Target) -> Iterable[Rule] | None:
    """Return rules to add to every form for which `Rule.applies` is true, whichever plugin defines the form."""


@hookspec
def amdgpu_encodings(target: Target) -> Callable[[Form], Shape | None] | None:
    """Return a function that maps each form in use to a replacement for its shape, or to None to keep the shape."""


@hookspec
def amdgpu_functions(target: Target) -> Mapping[str, Callable[..., int]] | None:
    """Return the functions that expressions may call, by name. Each takes integers and may raise Rejected."""


@hookspec
def amdgpu_symbols(target: Target) -> Mapping[str, int] | None:
    """Return the values of the predefined symbols, by name."""


@hookspec
def amdgpu_kernel_descriptor(target: Target) -> DescriptorLayout | Callable[[Any], DescriptorLayout] | None:
    """Return the layout of the kernel descriptor, or a function that derives it from the inherited layout."""


@hookspec
def amdgpu_kernel_abi(target: Target) -> Callable[[Any], KernelAbi] | None:
    """Return a function that maps the descriptor layout of `target` to the target-specific parts of kernel blocks."""


@hookspec
def amdgpu_hazards(target: Target) -> Iterable[Declaration] | None:
    """Return the checker's model of `target`: control flow, wait counter events, hazards and register indexing."""


@hookspec
def amdgpu_addressing(target: Target) -> Addressing | None:
    """Return the model of PC-relative address computation, with which the disassembler symbolizes addresses."""


@hookspec
def amdgpu_scheduling(target: Target) -> Scheduling | None:
    """Return the model with which lines are inserted: clauses, combined waits, ALU latencies and long branches."""
