"""Applies the assembler's checks of symbols and metadata to a binary."""

from collections.abc import Iterator, Mapping
from typing import Any

from amdgpu_core.asm.kernel_checks import EncodedKernel, KernelDefinition
from amdgpu_core.asm.metadata_checks import HSA_KEYS, V2_KEYS, MetadataBlock, MetadataChecker, MetadataKeys
from amdgpu_core.checker.findings import Occurrence
from amdgpu_core.checker.sites import CheckedFile
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.descriptors import DESCRIPTOR_SIZE, ENTRY_ALIGNMENT
from amdgpu_core.objects.code_object import DESCRIPTOR_SUFFIX, FunctionInfo
from amdgpu_core.objects.elf import model, notes
from amdgpu_core.objects.elf.model import ElfSymbol, Section
from amdgpu_core.objects.metadata.hsa_schema import HSA_METADATA
from amdgpu_core.objects.metadata.schema import SchemaError, validate_document
from amdgpu_core.objects.metadata.unpacking import unpack_document
from amdgpu_core.syntax.identifiers import AsmSymbol
lazy from amdgpu_core.objects.metadata.v2 import unpack_v2


class _MetadataNote(MetadataBlock):
    """A binary has no source ranges, so each location is the name of the kernel."""

    def __init__(self, document: Any, keys: MetadataKeys) -> None:
        self.document, self.keys = document, keys

    def locate_value(self, path: Any) -> Any:
        is_in_kernel = len(path) > 1 and path[0] == self.keys.kernels
        return self.document[path[0]][path[1]][self.keys.name] if is_in_kernel else ""

    locate_key = locate_value

    def locate_property(self, kernel_path: Any, key: str) -> Any:
        return self.locate_value(kernel_path)


def check_launch_data(
    file: CheckedFile, kernels: list[FunctionInfo], used_counts: Mapping[str, dict[str, int]]
) -> Iterator[Occurrence]:
    """`used_counts` has each kernel's `EncodedKernel.used_counts`, by its name."""
    code_object, infos, occurrences = file.code_object, [], []

    def report_error(error: Rejected, kernel_name: Any, is_error: bool) -> None:
        occurrences.extend(file.report_file_finding(error.code, is_error, error.message, error.hint, kernel_name))

    def find_symbol(name: str) -> AsmSymbol | None:
        symbol = code_object.symbols_by_name.get(name)
        return symbol and _convert_symbol(symbol)

    for kernel in kernels:
        assert kernel.layout is not None
        entry = descriptor = _convert_symbol(kernel.symbol)
        yield from _check_alignment(file, kernel.name, kernel.symbol, "entry", ENTRY_ALIGNMENT)
        if kernel.symbol.kind != model.STT_AMDGPU_HSA_KERNEL:
            symbol = code_object.descriptor_symbols_by_name[kernel.name + DESCRIPTOR_SUFFIX]
            descriptor = _convert_symbol(symbol)
            yield from _check_alignment(file, kernel.name, symbol, "descriptor", DESCRIPTOR_SIZE)
        kernel_name: Any = kernel.name
        definition = KernelDefinition(entry, descriptor, kernel.layout, kernel_name, None)
        infos.append(
            EncodedKernel(definition, kernel.layout.resources(kernel.descriptor), {}, used_counts.get(kernel.name, {}))
        )
    try:
        if blocks := list(_read_notes(file)):
            MetadataChecker(infos, file.target.name, find_symbol, report_error).check_blocks(blocks)
    except (Rejected, SchemaError) as error:
        subject = next((f"{key} " for key in reversed(getattr(error, "path", ())) if isinstance(key, str)), "")
        message = f"the metadata is not checked: {subject}{error.message}"
        report_error(Rejected(message, code="kernel-metadata"), "", False)
    yield from occurrences


def _read_notes(file: CheckedFile) -> Iterator[MetadataBlock]:
    for kind, content in file.code_object.elf.iterate_notes():
        if kind == notes.METADATA and file.code_object.header.os_abi == model.OSABI_HSA:
            yield _MetadataNote(validate_document(unpack_document(content), HSA_METADATA, {}, 0), HSA_KEYS)
        elif kind == notes.V2_METADATA:
            yield _MetadataNote(unpack_v2(content), V2_KEYS)


def _convert_symbol(symbol: ElfSymbol) -> AsmSymbol:
    converted = AsmSymbol(symbol.name)
    converted.kind, converted.binding, converted.visibility = symbol.kind, symbol.binding, symbol.visibility
    converted.is_defined = symbol.section != model.SHN_UNDEF
    return converted


def _check_alignment(file: CheckedFile, name: str, symbol: ElfSymbol, subject: str, alignment: int) -> list[Occurrence]:
    assert isinstance(symbol.section, Section)
    address = symbol.value + (symbol.section.address if file.code_object.elf.is_linked else 0)
    if not address % alignment:
        return []
    message = f"the {subject} of kernel {name} is at {address:#x}, which is not a multiple of {alignment}"
    return file.report_file_finding("kernel-alignment", True, message, "", name)
