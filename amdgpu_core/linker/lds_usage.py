"""Checks that each kernel's LDS size covers the LDS variables that its code refers to."""

from bisect import bisect_left, bisect_right

from amdgpu_core.diagnostics import Diagnostic
from amdgpu_core.linker.symbols import SymbolResolver, make_link_error
from amdgpu_core.objects.elf.model import STT_FUNC, ElfSymbol, Section


def check_lds_usage(resolver: SymbolResolver) -> list[Diagnostic]:
    symbols = [*resolver.locals, *resolver.globals.values()]
    labels = {symbol.name: symbol for symbol in symbols if isinstance(symbol.section, Section)}
    kernels = [(labels[name], labels[f"{name}.kd"]) for name in labels if f"{name}.kd" in labels]
    function_offsets: dict[Section | int, list[int]] = {}
    functions = [
        *(symbol for symbol in symbols if symbol.kind == STT_FUNC),
        *(code_symbol for code_symbol, _ in kernels),
    ]
    for symbol in sorted(functions, key=lambda symbol: symbol.value):
        function_offsets.setdefault(symbol.section, []).append(symbol.value)
    references = {section: _find_lds_references(resolver, section) for section in resolver.sections}
    errors = []
    for code_symbol, descriptor in kernels:
        assert isinstance(code_symbol.section, Section) and isinstance(descriptor.section, Section)
        offsets, variables = references.get(code_symbol.section, ([], []))
        index = bisect_right(function_offsets[code_symbol.section], code_symbol.value)
        next_offset = (
            function_offsets[code_symbol.section][index]
            if index < len(function_offsets[code_symbol.section])
            else code_symbol.section.size
        )
        end = code_symbol.value + code_symbol.size if code_symbol.size else next_offset
        used_variables = variables[bisect_left(offsets, code_symbol.value) : bisect_left(offsets, end)]
        last_variable = max(used_variables, key=lambda variable: variable.value + variable.size, default=None)
        lds_size = int.from_bytes(descriptor.section.data[descriptor.value : descriptor.value + 4], "little")
        if last_variable and (required_size := last_variable.value + last_variable.size) > lds_size:
            message = (
                f"kernel {code_symbol.name} has {lds_size} bytes of LDS, "
                f"but uses {last_variable.name} at address {last_variable.value}"
            )
            hint = f"make its LDS size at least {required_size}, or declare dynamic LDS with size 0"
            errors.append(make_link_error(resolver.sections[code_symbol.section], "kernel-lds", message, hint))
    return errors


def _find_lds_references(resolver: SymbolResolver, section: Section) -> tuple[list[int], list[ElfSymbol]]:
    """Return the sorted offsets of the section's relocations to LDS variables, and those variables."""
    variables = {
        relocation.offset: variable
        for relocation in section.relocations
        if (variable := resolver.find_definition(relocation.symbol)) and variable in resolver.lds_variables
    }
    offsets = sorted(variables)
    return offsets, [variables[offset] for offset in offsets]
