"""Verifies the outputs of a benchmark before its time is reported. Each function raises BenchmarkError."""

import json

from amdgpu_core.objects.elf.model import R_ABS64, R_REL64, SHF_ALLOC, STB_LOCAL
from amdgpu_core.objects.elf.reader import read_elf

from .tools import AMDGPU, BenchmarkError, run_command


def verify_condition(condition, message):
    if not condition:
        raise BenchmarkError(message)


def _get_loaded_sections(contents):
    return {section.name: section for section in contents.sections if section.flags & SHF_ALLOC and section.size}


def _get_global_symbols(contents):
    symbols = [symbol for symbol in contents.symbols if symbol.binding != STB_LOCAL]
    return {(symbol.name, symbol.value, symbol.size) for symbol in symbols}


def _get_relocation_sites(section):
    return sorted((offset, kind) for offset, kind, _, _ in section.relocations)


def _clear_relocated_bytes(data, sites):
    data = bytearray(data)
    for offset, kind in sites:
        width = 8 if kind in (R_ABS64, R_REL64) else 4
        data[offset : offset + width] = bytes(width)
    return data


def verify_sections(reference, output):
    """`output` must have the loaded sections of llvm-mc's object `reference`, except for relocated bytes."""
    expected, (actual, is_linked) = read_elf(reference.read_bytes()).contents, read_elf(output.read_bytes())
    sections = _get_loaded_sections(actual)
    for name, section in _get_loaded_sections(expected).items():
        verify_condition(name in sections, f"{reference.stem}: {name} is missing")
        sites = _get_relocation_sites(section)
        expected_data, actual_data = (
            _clear_relocated_bytes(version.data, sites) for version in (section, sections[name])
        )
        verify_condition(actual_data == expected_data, f"{reference.stem}: {name} differs from LLVM's")
        verify_condition(
            is_linked or _get_relocation_sites(sections[name]) == sites,
            f"{reference.stem}: the relocations of {name} differ",
        )
    verify_condition(
        is_linked or _get_global_symbols(actual) == _get_global_symbols(expected),
        f"{reference.stem}: the global symbols differ",
    )


def verify_round_trip(reference, disassembly):
    rebuilt = disassembly.with_suffix(".rebuilt")
    run_command([AMDGPU, "asm", disassembly, "-o", rebuilt])
    verify_sections(reference, rebuilt)


def verify_kernel_names(reference, listing):
    symbols, text = read_elf(reference.read_bytes()).contents.symbols, listing.read_text()
    for name in (symbol.name.removesuffix(".kd") for symbol in symbols if symbol.name.endswith(".kd")):
        verify_condition(name in text, f"{name} is not listed")


def verify_finding_count(expected_count, report):
    findings = json.loads(report.read_text())
    verify_condition(
        len(findings) == expected_count, f"expected {expected_count} findings, got {len(findings)}: {findings[:1]}"
    )


def verify_live_counts(report):
    kernels = json.loads(report.read_text())
    has_counts = kernels and all(kernel["is_complete"] and kernel["max_live"]["vgpr"] for kernel in kernels)
    verify_condition(has_counts, "a kernel is incomplete or has no live VGPR")
