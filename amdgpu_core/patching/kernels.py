"""Replaces one kernel of a code object.

The old image keeps its bytes and addresses, so the other kernels need no relocation. The new kernel is linked after it,
with its own functions and constants, and the old image's variables.
"""

import re
from bisect import bisect_right
from collections import Counter
from typing import Any

from amdgpu_core.asm.options import KERNEL_CHECK_CODES, AssemblerOptions
from amdgpu_core.asm.passes import assemble_text
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.disasm.formatting import format_name
from amdgpu_core.disasm.symbolizer import Symbolizer
from amdgpu_core.disasm.writer import SourceWriter
from amdgpu_core.linker.driver import link_objects
from amdgpu_core.objects.code_object import DESCRIPTOR_SUFFIX, CodeObject
from amdgpu_core.objects.elf import model, notes
from amdgpu_core.objects.elf.model import SHF_ALLOC, SHF_WRITE, STB_LOCAL, ElfSymbol, ObjectFile, Relocation, Section
from amdgpu_core.objects.elf.reader import make_format_error, read_elf
from amdgpu_core.objects.metadata.document import pack_document
from amdgpu_core.objects.metadata.unpacking import unpack_document
from amdgpu_core.objects.symbol_names import REPLACED_SUFFIX
from amdgpu_core.syntax.sources import encode_text

_KERNELS_KEY, _PRINTF_KEY = "amdhsa.kernels", "amdhsa.printf"
_POINTER_SECTIONS = (".got", ".data.rel.ro")
"""Only the loader writes these sections, although they have SHF_WRITE."""
_LABEL_REFERENCE_PATTERN = rb"(\.L[\w.$]+)@|\.quad (\.L[\w.$]+)"
_WHOLE_FILE_HINT = "disassemble the whole code object, and replace it without --kernel"


def replace_kernel(old: CodeObject, new: CodeObject, kernel: str) -> tuple[bytes, list[str]]:
    """Return `old` with `kernel` from `new`, and warning messages. Modifies `old`. Raise Rejected on failure."""
    if old.version != new.version or old.version == 2 or not old.elf.is_linked:
        kind = "code object" if old.elf.is_linked else "relocatable object"
        message = f"cannot link a kernel of version {new.version} into a {kind} of version {old.version}"
        raise Rejected(message, "--kernel needs two code objects of the same version, 3 or later", code="target")
    variable_names = {symbol.name for symbol in new.symbols if _is_variable(symbol)}
    extracted = _extract_kernel(new, kernel, variable_names)
    warnings = _bind_variables(extracted, old, variable_names)
    exported_names = (kernel, kernel + DESCRIPTOR_SUFFIX)
    for symbol in extracted.symbols:
        if symbol.name not in exported_names and symbol.section != model.SHN_UNDEF:
            symbol.binding, symbol.visibility = STB_LOCAL, model.STV_DEFAULT
    for symbol in old.symbols:
        if symbol.name in exported_names:
            symbol.name = f"{symbol.name}{REPLACED_SUFFIX}"
            symbol.binding, symbol.visibility = STB_LOCAL, model.STV_DEFAULT
    _replace_metadata(old, new, kernel)
    sections = [section for section in old.sections if section.size]
    addresses = {(section.name, section.address) for section in sections if section.address}
    image = ObjectFile(old.header, sections, [symbol for symbol in old.symbols if symbol.name != "_DYNAMIC"])
    _convert_dynamic_relocations(sections)
    # The linker resolves references from `extracted` to `old` by symbol identity, so both form one input.
    image.sections.extend(section for section in extracted.sections if section.size)
    image.symbols.extend(extracted.symbols)
    result = b"".join(link_objects([(kernel, image)]))
    if not addresses <= {(section.name, section.address) for section in read_elf(result).contents.sections}:
        raise Rejected("the code object's sections cannot keep their addresses", _WHOLE_FILE_HINT, code="layout")
    return result, warnings


def _is_mutable(section: Section | int) -> bool:
    return (
        isinstance(section, Section)
        and bool(section.flags & SHF_WRITE)
        and not section.name.startswith(_POINTER_SECTIONS)
    )


def _is_variable(symbol: ElfSymbol) -> bool:
    """The host can write an exported object even in a read-only section, as it does with `__constant__` variables."""
    if symbol.kind == model.STT_SECTION or symbol.name.endswith(DESCRIPTOR_SUFFIX):
        return False
    return _is_mutable(symbol.section) or (symbol.kind == model.STT_OBJECT and symbol.binding != STB_LOCAL)


def _extract_kernel(code_object: CodeObject, kernel: str, variable_names: set[str]) -> ObjectFile:
    """Return `kernel` and what it references. Only the disassembler can recover the relocations of linked code."""
    source = b"".join(SourceWriter(Symbolizer(code_object, None, kernel), False).generate_source())
    # A relocation names its symbol only if that is global. A label can point into a variable.
    labels = {label.decode() for match in re.findall(_LABEL_REFERENCE_PATTERN, source) for label in match if label}
    directives = "".join(f"\n.globl {format_name(name)}" for name in sorted(variable_names | labels))
    options = AssemblerOptions(code_object_version=code_object.version, allow=KERNEL_CHECK_CODES, hide_warnings=True)
    result = assemble_text(source + encode_text(directives), kernel, options)
    if result.object_file is None:
        message = f"kernel {kernel} cannot be moved: {result.diagnostics[0].message}"
        raise Rejected(message, _WHOLE_FILE_HINT, code="layout")
    return result.object_file


def _bind_variables(extracted: ObjectFile, old: CodeObject, variable_names: set[str]) -> list[str]:
    """Redirect the references in `extracted` to the variables of `old`, and return warning messages."""
    old_variables = [symbol for symbol in old.symbols if _is_variable(symbol)]
    name_counts = Counter(symbol.name for symbol in old_variables)
    definitions_by_name = {symbol.name: symbol for symbol in old_variables}
    definitions, warnings = {}, []
    for symbol in extracted.symbols:
        if symbol.name not in variable_names or symbol.section == model.SHN_UNDEF:
            continue
        definition = definitions_by_name.get(symbol.name)
        if definition is None:
            warnings.append(f"variable {symbol.name} is not in the old code object, so only the new kernel has it")
        elif name_counts[symbol.name] > 1 or definition.size != symbol.size:
            message = f"variable {symbol.name} has another size in the old code object, or several definitions"
            raise Rejected(message, _WHOLE_FILE_HINT, code="symbol")
        else:
            definitions[symbol] = definition
            if _read_initializer(symbol) != _read_initializer(definition):
                warnings.append(f"variable {symbol.name} keeps its initial value from the old code object")
    _redirect_relocations(extracted, variable_names, definitions)
    extracted.symbols[:] = [
        symbol
        for symbol in extracted.symbols
        if symbol not in definitions and symbol.section != model.SHN_UNDEF and not symbol.name.startswith(".L")
    ]
    return warnings


def _redirect_relocations(
    extracted: ObjectFile, variable_names: set[str], definitions: dict[ElfSymbol, ElfSymbol]
) -> None:
    """Make each reference into a key of `definitions` refer to the same offset of its value."""
    variables_by_section: dict[Section | int, list[ElfSymbol]] = {}
    for symbol in sorted(extracted.symbols, key=lambda symbol: (symbol.value, symbol.size)):
        if symbol.name in variable_names:
            variables_by_section.setdefault(symbol.section, []).append(symbol)
    for section in extracted.sections:
        for index, (offset, kind, symbol, addend) in enumerate(section.relocations):
            variables = variables_by_section.get(symbol.section, [])
            variable_count = bisect_right(variables, symbol.value, key=lambda variable: variable.value)
            variable = variables[variable_count - 1] if variable_count and symbol.kind != model.STT_SECTION else None
            is_mutable = _is_mutable(symbol.section)
            # In a read-only section, the end of a variable is the start of a constant.
            if variable and symbol.value - variable.value < variable.size + is_mutable:
                if definition := definitions.get(variable):
                    value = definition.value + symbol.value - variable.value
                    section.relocations[index] = Relocation(
                        offset, kind, ElfSymbol("", definition.section, value), addend
                    )
                    continue
            elif is_mutable:
                message = "the kernel references writable data without a symbol, which other kernels cannot share"
                raise Rejected(message, _WHOLE_FILE_HINT, code="symbol")
            if symbol.name.startswith(".L"):
                symbol.binding = STB_LOCAL


def _read_initializer(symbol: ElfSymbol) -> bytes:
    content = (
        symbol.section.data[symbol.value : symbol.value + symbol.size] if isinstance(symbol.section, Section) else b""
    )
    return content.rstrip(b"\0")


def _convert_dynamic_relocations(sections: list[Section]) -> None:
    """Convert each R_RELATIVE64, whose addend is an address, to an R_ABS64 relative to the first loaded section."""
    base_section = next(section for section in sections if section.address and section.flags & SHF_ALLOC)
    base_symbol = ElfSymbol(base_section.name, base_section, kind=model.STT_SECTION)
    for section in sections:
        section.relocations = [
            Relocation(relocation.offset, model.R_ABS64, base_symbol, relocation.addend - base_section.address)
            if relocation.kind == model.R_RELATIVE64
            else relocation
            for relocation in section.relocations
        ]


def _replace_metadata(old: CodeObject, new: CodeObject, kernel: str) -> None:
    """Replace the kernel's entry in the notes of `old`, and clear their address for the linker to assign."""
    new_documents = _read_documents(new)
    old_formats = [text for document in _read_documents(old) for text in _get_list(document, _PRINTF_KEY)]
    if any(text not in old_formats for document in new_documents for text in _get_list(document, _PRINTF_KEY)):
        raise Rejected("the new code object has other printf formats", _WHOLE_FILE_HINT, code="metadata")
    new_entries = [
        entry for document in new_documents for entry in _get_list(document, _KERNELS_KEY) if _is_entry(entry, kernel)
    ]
    for section in old.sections:
        if section.kind != model.SHT_NOTE:
            continue
        packed_notes = []
        for kind, content in notes.unpack_notes(section.data):
            if kind == notes.METADATA:
                entries = _get_list(document := unpack_document(content), _KERNELS_KEY)
                for index in [index for index, entry in enumerate(entries) if _is_entry(entry, kernel)]:
                    if not new_entries:
                        raise Rejected(f"the new code object has no metadata for kernel {kernel}", code="metadata")
                    entries[index] = new_entries[0]
                    content = pack_document(document)
            if kind != notes.BUILD_ID:  # It identifies the old contents.
                packed_notes.append(notes.pack_note(kind, content))
        section.data, section.address = b"".join(packed_notes), 0


def _read_documents(code_object: CodeObject) -> list[Any]:
    return [unpack_document(content) for kind, content in code_object.elf.iterate_notes() if kind == notes.METADATA]


def _get_list(document: Any, key: str) -> list[Any]:
    items = document.get(key, []) if isinstance(document, dict) else None
    if not isinstance(items, list):
        raise make_format_error(f"{key} in the metadata is not a list")
    return items


def _is_entry(entry: Any, kernel: str) -> bool:
    return isinstance(entry, dict) and entry.get(".symbol") == kernel + DESCRIPTOR_SUFFIX
