"""Validates the hook results of third-party plugins, so that an invalid value is reported with its plugin's name."""

import copy
import re
import reprlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.addressing import Addressing
from amdgpu_core.isa.descriptors import DescriptorLayout
from amdgpu_core.isa.fields import Format
from amdgpu_core.isa.forms import Rule, Shape
from amdgpu_core.isa.operands import Operand
from amdgpu_core.isa.registers import RegisterFile
from amdgpu_core.isa.tables import (
    Aliases,
    Deferred,
    PairTable,
    Table,
    TableExtension,
    Variant,
    Without,
    expand_deferred,
)
from amdgpu_core.isa.targets import Derived, Feature, Target
from amdgpu_core.registry.discovery import Plugin, PluginError
lazy from amdgpu_core.isa.hazards import Declaration
lazy from amdgpu_core.isa.scheduling import Scheduling

TARGET_NAME_SYNTAX = "a lower-case letter, then letters, digits, - and _"
_TARGET_NAME_PATTERN = re.compile(r"[a-z][a-z0-9_-]*")
_MNEMONIC_PATTERN = re.compile(r"[a-z_][a-z0-9_.]*")


def is_target_name(name: object) -> bool:
    return isinstance(name, str) and bool(_TARGET_NAME_PATTERN.fullmatch(name))


def _require_valid(is_valid: object, value: object, expected: str) -> None:
    if not is_valid:
        raise PluginError(f"returned {reprlib.repr(value)}, expected {expected}")


def _validate_list(result: Any, *types: type) -> list[Any]:
    expected = " or ".join(item_type.__name__ for item_type in types)
    _require_valid(
        isinstance(result, Iterable) and not isinstance(result, (str, *types)), result, f"a list of {expected}"
    )
    items = list(result)
    for item in items:
        _require_valid(isinstance(item, types), item, f"a {expected}")
    return items


def _validate_mapping(result: Any, is_valid_value: Callable[[object], bool], expected: str) -> Any:
    is_valid = isinstance(result, Mapping) and all(
        isinstance(name, str) and is_valid_value(result[name]) for name in result
    )
    _require_valid(is_valid, result, f"a mapping from names to {expected}")
    return result


def _validate_target(target: Target | Derived) -> None:
    for name in (target.name, *_validate_list(target.aliases, str)):
        _require_valid(is_target_name(name), name, f"a target's name ({TARGET_NAME_SYNTAX})")
    if isinstance(target, Derived):
        _require_valid(isinstance(target.extends, str), target.extends, "the ID of a target to extend")
        _validate_list(target.adds, Feature)
        _validate_list(target.drops, Feature)
    else:
        _require_valid(
            set(_validate_list(target.wave_sizes, int)) in ({32}, {64}, {32, 64}), target.wave_sizes, "32, 64 or both"
        )
        for names in (target.features, target.switches):
            _require_valid(isinstance(names, frozenset), names, "the result of features(...)")
    if target.version is not None or isinstance(target, Target):
        _require_valid(len(_validate_list(target.version, int)) == 3, target.version, "a version of three numbers")
    if target.machine is not None or isinstance(target, Target):
        _require_valid(target.machine in range(256), target.machine, "a machine number from 0 to 255")
    hash(target)  # raises TypeError if a field is mutable


def _validate_rows(rows: Iterable[Any]) -> None:
    for row in rows:
        is_valid = isinstance(row, tuple) and len(row) in (3, 4) and all(isinstance(item, Feature) for item in row[3:])
        _require_valid(is_valid and isinstance(row[0], int), row, "a row (opcode, mnemonic, signature[, feature])")
        _require_valid(isinstance(row[1], str) and _MNEMONIC_PATTERN.fullmatch(row[1]), row[1], "a lower-case mnemonic")
        hash(row)


def _wrap_variant[T](plugin: Plugin, variant: Variant[T]) -> Variant[T]:
    """Return a copy of `variant` that validates its shapes on demand, when a source first uses them."""
    _require_valid(isinstance(variant.format, Format) and "opcode" in variant.format.fields, variant.format, "a Format")

    def build_shapes(signature: T, target: Target) -> list[Shape]:
        try:
            shapes: list[Shape] = _validate_list(variant.shapes(signature, target), Shape)
            for shape in shapes:
                _validate_list((*shape.operands, *shape.modifiers), Operand)
                _validate_list(shape.rules, Rule)
        except Exception as error:
            raise Rejected(plugin.format_error(error), code="plugin") from error
        return shapes

    wrapped_variant = copy.copy(variant)
    wrapped_variant.shapes = build_shapes
    return wrapped_variant


def _wrap_descriptor_function(plugin: Plugin, transform: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def transform_layout(inherited: DescriptorLayout | None) -> Any:
        try:
            _require_valid(inherited, transform, "a DescriptorLayout, because the target inherits none")
            layout = transform(inherited)
            _require_valid(isinstance(layout, DescriptorLayout), layout, "a DescriptorLayout")
        except Exception as error:
            raise Rejected(plugin.format_error(error), code="plugin") from error
        return layout

    return transform_layout


def _validate_instructions(plugin: Plugin, source: Any) -> Any:
    if isinstance(source, Aliases):
        _validate_mapping(source.names, lambda mnemonic: isinstance(mnemonic, str), "mnemonics")
    elif isinstance(source, TableExtension):
        _require_valid(isinstance(source.encoding, str), source.encoding, "the name of an encoding")
        _validate_rows(source.rows + source.seconds)
    elif isinstance(source, Table | PairTable):
        _validate_rows(source.rows if isinstance(source, Table) else source.firsts + source.seconds)
        source = copy.copy(source)
        source.variants = [_wrap_variant(plugin, variant) for variant in _validate_list(source.variants, Variant)]
    return source


def validate_hook_result(plugin: Plugin, hook: str, result: Any) -> Any:
    """Return `result`, with its iterables as lists. Raise PluginError unless it has the type that `hook` specifies."""
    match hook:
        case "targets":
            result = _validate_list(result, Target, Derived)
            for target in result:
                _validate_target(target)
        case "registers":
            return _validate_list(result, RegisterFile)
        case "instructions":
            types = (Table, PairTable, TableExtension, Aliases, Without)
            # Deferred tables are loaded here, so that an exception is attributed to the plugin.
            sources = expand_deferred(_validate_list(result, *types, Deferred))
            return [_validate_instructions(plugin, source) for source in _validate_list(sources, *types)]
        case "rules":
            return _validate_list(result, Rule)
        case "operands" | "encodings" | "kernel_abi":
            _require_valid(callable(result), result, "a function")
        case "functions":
            return _validate_mapping(result, callable, "functions")
        case "symbols":
            return _validate_mapping(result, lambda value: isinstance(value, int), "integers")
        case "hazards":
            return _validate_list(result, *Declaration.__args__)
        case "scheduling":
            _require_valid(isinstance(result, Scheduling), result, "a Scheduling")
        case "addressing":
            _require_valid(isinstance(result, Addressing), result, "an Addressing")
        case "kernel_descriptor" if callable(result):
            return _wrap_descriptor_function(plugin, result)
        case "kernel_descriptor":
            _require_valid(isinstance(result, DescriptorLayout), result, "a DescriptorLayout")
    return result
