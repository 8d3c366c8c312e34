"""The typed, merged and cached results of the hooks that take a target."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any

from amdgpu_core.isa.forms import Form, Rule, Shape
from amdgpu_core.isa.operands import Operand
from amdgpu_core.isa.registers import RegisterFile
from amdgpu_core.isa.tables import Instructions
lazy from amdgpu_core.isa.addressing import Addressing
lazy from amdgpu_core.isa.descriptors import DescriptorLayout
lazy from amdgpu_core.isa.hazards import Declaration
lazy from amdgpu_core.isa.kernel_abi import KernelAbi
lazy from amdgpu_core.isa.scheduling import Scheduling

type HookCaller = Callable[[str], list[Any]]
"""Calls a hook for the target, and returns each plugin's result or None, the most specific plugin's first."""


class _CachedResult[T]:
    """A `cached_property` that holds the lock, so that threads do not call a hook twice."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self._name = compute, compute.__name__

    def __get__(self, results: HookResults, owner: type) -> T:
        cache: dict[str, T] = vars(results)
        with results._lock:
            if self._name not in cache:
                cache[self._name] = self._compute(results)
            return cache[self._name]


class HookResults:
    """Each hook is called once, on first use. `lock` is the reentrant lock that `call_hook` acquires."""

    def __init__(self, call_hook: HookCaller, lock: AbstractContextManager[object]) -> None:
        self._call_hook, self._lock = call_hook, lock

    def _get_results(self, hook: str) -> list[Any]:
        return [result for result in self._call_hook(hook) if result is not None]

    def _concatenate_results(self, hook: str) -> list[Any]:
        return [item for result in self._get_results(hook) for item in result]

    def _merge_mappings(self, hook: str) -> dict[str, Any]:
        return {name: value for result in reversed(self._get_results(hook)) for name, value in result.items()}

    @_CachedResult
    def register_files(self) -> list[RegisterFile]:
        return list({file.name: file for file in reversed(self._concatenate_results("registers"))}.values())

    @_CachedResult
    def instructions(self) -> list[Instructions]:
        """The registry has already merged the results of several plugins."""
        return self._concatenate_results("instructions")

    @_CachedResult
    def operand_overrides(self) -> list[Callable[[Operand], Operand | None]]:
        """In the order in which to apply them: the most specific plugin's is last."""
        return self._get_results("operands")[::-1]

    @_CachedResult
    def form_overrides(self) -> list[tuple[Callable[[Form], Shape | None] | None, list[Rule]]]:
        """Each plugin's encoding function and rules, in the same order as `operand_overrides`."""
        results = zip(self._call_hook("encodings"), self._call_hook("rules"), strict=True)
        return [(override, list(rules or ())) for override, rules in results if override or rules][::-1]

    @_CachedResult
    def functions(self) -> Mapping[str, Callable[..., int]]:
        return self._merge_mappings("functions")

    @_CachedResult
    def symbols(self) -> Mapping[str, int]:
        return self._merge_mappings("symbols")

    @_CachedResult
    def descriptor(self) -> DescriptorLayout | None:
        """A plugin's result replaces the less specific plugins' layout or, if it is a function, transforms it."""
        layout = None
        for result in reversed(self._get_results("kernel_descriptor")):
            layout = result(layout) if callable(result) else result
        return layout

    @_CachedResult
    def kernel_abi(self) -> KernelAbi | None:
        create_abi = next(iter(self._get_results("kernel_abi")), None)
        return create_abi(self.descriptor) if create_abi and self.descriptor else None

    @_CachedResult
    def addressing(self) -> Addressing:
        return next(iter(self._get_results("addressing")), Addressing())

    @_CachedResult
    def scheduling(self) -> Scheduling:
        return next(iter(self._get_results("scheduling")), Scheduling())

    @_CachedResult
    def hazards(self) -> list[Declaration]:
        return self._concatenate_results("hazards")
