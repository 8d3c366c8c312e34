"""Links relocatable objects into a code object for the ROCm loader."""

import os
from collections.abc import Sequence
from functools import partial
from itertools import islice
lazy import hashlib

from amdgpu_core.diagnostics import AssemblyError, Diagnostic, Rejected
from amdgpu_core.linker.dynamic_tables import DynamicTables
from amdgpu_core.linker.layout import OutputLayout
from amdgpu_core.linker.metadata import merge_metadata_notes
from amdgpu_core.linker.options import BUILD_ID_SIZES, LinkOptions
from amdgpu_core.linker.relocations import Relocator
from amdgpu_core.linker.symbols import SymbolResolver, make_link_error
from amdgpu_core.objects.elf import notes
from amdgpu_core.objects.elf import structures as elf
from amdgpu_core.objects.elf.header import decode_target, get_code_object_version, merge_headers
from amdgpu_core.objects.elf.model import (
    LAYOUT_ASSERTIONS_SECTION,
    OSABI_HSA,
    SHF_ALLOC,
    SHT_NOTE,
    STB_LOCAL,
    ElfHeader,
    ObjectFile,
    Section,
)
from amdgpu_core.objects.elf.tables import (
    sort_locals_first,
)
lazy from amdgpu_core.linker.lds_usage import check_lds_usage
lazy from amdgpu_core.objects.elf.layout_assertions import find_violations
lazy from amdgpu_core.registry.manager import get_registry

_DEFAULT_OPTIONS = LinkOptions()


def link_objects(inputs: Sequence[tuple[str, ObjectFile]], options: LinkOptions = _DEFAULT_OPTIONS) -> elf.Chunks:
    """Link `inputs`, each a file name for diagnostics and an object. Raise AssemblyError on failure."""
    header = _merge_input_headers(inputs)
    resolver = SymbolResolver(inputs, omits_debug_sections=bool(options.strip))
    if resolver.lds_variables:
        resolver.errors += check_lds_usage(resolver)
    relocator = Relocator(resolver)
    if resolver.errors or relocator.errors:
        raise AssemblyError(resolver.errors + relocator.errors)
    exported_symbols = [symbol for symbol in resolver.globals.values() if symbol.binding != STB_LOCAL]
    dynamic_tables = DynamicTables(exported_symbols, relocator)
    replacement_contents = (
        merge_metadata_notes(resolver.sections, get_code_object_version(header)) if header.os_abi == OSABI_HSA else {}
    )
    build_id = options.build_id
    if isinstance(build_id, str):
        build_id = (os.urandom if build_id == "uuid" else bytes)(BUILD_ID_SIZES.get(build_id, 0))
    build_id_note = notes.pack_note(notes.BUILD_ID, build_id) if build_id else b""
    build_id_section = Section(".note.gnu.build-id", SHT_NOTE, SHF_ALLOC, build_id_note, 4)
    try:
        layout = OutputLayout(
            [*dynamic_tables.sections, *resolver.sections, *[build_id_section] * bool(build_id)], replacement_contents
        )
    except Rejected as error:
        raise AssemblyError([make_link_error(inputs[0][0], error.code, error.message, error.hint)]) from None
    relocator.apply_relocations(layout)
    if errors := relocator.errors + _check_layout_assertions(inputs, relocator, layout):
        raise AssemblyError(errors)
    dynamic_tables.write_contents(layout)

    output_sections = list(layout.sections)
    # A stripped file keeps `.symtab`, from which ROCm's loader reads the exported symbols.
    symbols = exported_symbols if options.strip == "all" else [*resolver.locals, *resolver.globals.values()]
    elf.append_symbol_table(output_sections, *sort_locals_first(symbols), layout.section_addresses)
    chunks = elf.build_file_chunks(header, elf.ET_DYN, output_sections, layout.program_headers)
    if options.build_id in BUILD_ID_SIZES and options.build_id != "uuid":
        digest = hashlib.sha256(b"".join(chunks)).digest()
        layout.write_section(build_id_section, notes.pack_note(notes.BUILD_ID, digest[: len(build_id)]))
    return chunks


def _check_layout_assertions(
    inputs: Sequence[tuple[str, ObjectFile]], relocator: Relocator, layout: OutputLayout
) -> list[Diagnostic]:
    violations: list[Diagnostic] = []
    for _, object_file in inputs:
        for section in object_file.sections:
            if section.name == LAYOUT_ASSERTIONS_SECTION:
                # The labels of one assertion usually move together, so report only the first violation.
                violations += islice(find_violations(section, partial(relocator.get_target_address, layout=layout)), 1)
    return violations


def _merge_input_headers(inputs: Sequence[tuple[str, ObjectFile]]) -> ElfHeader:
    if not inputs:
        raise ValueError("inputs must contain at least one object")
    reference_file, common_header = inputs[0][0], inputs[0][1].header
    errors = []
    for file, object_file in inputs[1:]:
        merged_header = merge_headers(common_header, object_file.header)
        if merged_header is None:
            message = (
                f"this object targets {_describe_header(object_file.header)}, "
                f"but {reference_file} targets {_describe_header(common_header)}"
            )
            errors.append(make_link_error(file, "target", message, "assemble all inputs for the same target and ABI"))
        elif merged_header != common_header:
            reference_file, common_header = file, merged_header
    if errors:
        raise AssemblyError(errors)
    return common_header


def _describe_header(header: ElfHeader) -> str:
    try:
        target = decode_target(header, get_registry().list_targets()).id
    except Rejected:
        target = f"the processor with ELF flags {header.flags:#x}"
    abi = (
        f"code object version {get_code_object_version(header)}"
        if header.os_abi == OSABI_HSA
        else f"OS ABI {header.os_abi}"
    )
    return f"{target} ({abi})"
