"""Parses the values of options that several commands share. Each function raises UsageError for an invalid value."""

from collections.abc import Iterable, Sequence

from amdgpu_core.cli.console import UsageError, convert_to_usage_error
lazy from amdgpu_core.api import build_options
lazy from amdgpu_core.asm.options import AssemblerOptions
lazy from amdgpu_core.isa.targets import Target
lazy from amdgpu_core.objects.elf.header import CODE_OBJECT_VERSIONS
lazy from amdgpu_core.registry.manager import get_registry
lazy from amdgpu_core.syntax.literals import parse_number


def parse_target_option(target_id: str | None, wave_size: int | None = None) -> Target | None:
    """Return the target of `target_id`, if any. `wave_size` is validated, but not applied to the result."""
    if not target_id and wave_size is None:
        return None
    with convert_to_usage_error():
        return get_registry().resolve_target_options(target_id, wave_size)


def parse_assembler_options(
    target_id: str | None,
    wave_size: int | None,
    code_object_version: int | str | None,
    include_dirs: Iterable[str],
    definitions: Iterable[str],
    allowed_codes: Sequence[str],
    debug: bool,
) -> AssemblerOptions:
    if code_object_version is not None:
        code_object_version = parse_version(str(code_object_version), CODE_OBJECT_VERSIONS, "code object")
    with convert_to_usage_error():
        symbols = dict(map(_parse_definition, definitions))
        return build_options(target_id, wave_size, code_object_version, include_dirs, symbols, allowed_codes, debug)


def parse_version(text: str, supported_versions: range, format_name: str) -> int:
    if text not in map(str, supported_versions):
        hint = f"the supported versions are {supported_versions[0]} to {supported_versions[-1]}"
        raise UsageError(f"unsupported {format_name} version {text}", hint)
    return int(text)


def _parse_definition(definition: str) -> tuple[str, int]:
    """Parse `NAME=VALUE`, where VALUE is an integer literal in assembler syntax. `NAME` alone has the value 1."""
    name, separator, value_text = (part.strip() for part in definition.partition("="))
    digits = value_text.removeprefix("-").encode(errors="replace") if separator else b"1"
    value, end_offset = parse_number(digits, 0)
    if not isinstance(value, int) or end_offset < len(digits):
        raise UsageError(f"invalid symbol definition {definition}", "write NAME=VALUE, where VALUE is an integer")
    return name, -value if value_text.startswith("-") else value
