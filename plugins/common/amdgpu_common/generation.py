"""The standard hook implementations of a generation's plugin. Each imports a module of the package on first use.

The modules `scalar`, `vector`, `memory` and `packed` each export INSTRUCTIONS. The modules `registers`, `descriptors`
and `hazards` each export a function of the target: `registers`, `descriptor` and `hazards`. Two modules are optional:
`scheduling` exports `get_scheduling`, and `kernel_abi` exports `create_kernel_abi(target, descriptor)`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from importlib import import_module
from typing import Any

from amdgpu_core.plugin import Deferred, Instructions, RegisterFile, Target, hookimpl
lazy from amdgpu_core.plugin import Addressing, Declaration, KernelAbi, Scheduling

lazy from .addressing import ScalarAddressing
lazy from .kernel.descriptor import Descriptor
lazy from .kernel.functions import DescriptorFunctions, evaluate_occupancy
lazy from .operands.version import VERSION_SYMBOLS

_INSTRUCTION_MODULES = {
    "scalar": ("s_",),
    "vector": ("v_",),
    "memory": ("buffer_", "ds_", "exp", "flat_", "global_", "image_", "scratch_", "tbuffer_"),
    "packed": ("v_",),
}
"""In search order, each with the usual prefixes of its mnemonics."""


class Generation:
    """The hooks for `targets`, whose modules are in `package`. `has_version` predefines the symbols of `s_version`."""

    def __init__(self, package: str, targets: Sequence[Target], *, has_version: bool = False) -> None:
        self.package, self.targets, self.has_version = package, targets, has_version
        self._descriptors: dict[Target, Descriptor] = {}

    def hooks(self) -> dict[str, object]:
        """Return every hook implementation by name."""
        return {name: getattr(self, name) for name in dir(self) if name.startswith("amdgpu_")}

    def matches_target(self, target: Target) -> bool:
        return target.family == self.targets[0].family

    def _import_module(self, name: str) -> Any:
        return import_module(f"{self.package}.{name}")

    def _import_optional_module(self, name: str, target: Target) -> Any:
        """Return None if the package lacks the module, or `target` is of another generation."""
        try:
            return self._import_module(name) if self.matches_target(target) else None
        except ModuleNotFoundError as error:
            if error.name != f"{self.package}.{name}":
                raise
            return None

    def _defer_instructions(self, module_name: str) -> Deferred:
        return Deferred(lambda: self._import_module(module_name).INSTRUCTIONS, _INSTRUCTION_MODULES[module_name])

    def _get_descriptor(self, target: Target) -> Descriptor:
        if target not in self._descriptors:
            self._descriptors[target] = self._import_module("descriptors").descriptor(target)
        return self._descriptors[target]

    @hookimpl
    def amdgpu_targets(self) -> Iterable[Target]:
        return self.targets

    @hookimpl
    def amdgpu_registers(self, target: Target) -> Iterable[RegisterFile] | None:
        return self._import_module("registers").registers(target).files if self.matches_target(target) else None

    @hookimpl
    def amdgpu_instructions(self, target: Target) -> Iterable[Instructions] | None:
        if not self.matches_target(target):
            return None
        return [self._defer_instructions(name) for name in _INSTRUCTION_MODULES]

    @hookimpl
    def amdgpu_symbols(self, target: Target) -> Mapping[str, int] | None:
        if not (self.matches_target(target) and self.has_version):
            return None
        return VERSION_SYMBOLS

    @hookimpl
    def amdgpu_kernel_descriptor(self, target: Target) -> Descriptor | None:
        return self._get_descriptor(target) if self.matches_target(target) else None

    @hookimpl
    def amdgpu_kernel_abi(self, target: Target) -> Callable[[Any], KernelAbi] | None:
        module = self._import_optional_module("kernel_abi", target)
        return partial(module.create_kernel_abi, target) if module else None

    @hookimpl
    def amdgpu_functions(self, target: Target) -> Mapping[str, Callable[..., int]] | None:
        if not self.matches_target(target):
            return None
        functions = DescriptorFunctions(partial(self._get_descriptor, target))
        return {
            "totalnumvgprs": functions.count_total_vgprs,
            "extrasgprs": functions.count_extra_sgprs,
            "occupancy": evaluate_occupancy,
            "instprefsize": functions.get_prefetch_size,
        }

    @hookimpl
    def amdgpu_hazards(self, target: Target) -> Iterable[Declaration] | None:
        return tuple(self._import_module("hazards").hazards(target)) if self.matches_target(target) else None

    @hookimpl
    def amdgpu_addressing(self, target: Target) -> Addressing | None:
        return ScalarAddressing() if self.matches_target(target) else None

    @hookimpl
    def amdgpu_scheduling(self, target: Target) -> Scheduling | None:
        module = self._import_optional_module("scheduling", target)
        return module.get_scheduling(target) if module else None
