"""Directives for the target, kernel descriptors and HSA metadata."""

from collections.abc import Callable
from typing import Any

from amdgpu_core.asm.directives.blocks import SettingsBlock, TextBlock
from amdgpu_core.asm.fixups import Fixup
from amdgpu_core.asm.kernel_checks import CodeChecker, EncodedKernel, KernelDefinition, report_kernel_diagnostic
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.descriptors import DESCRIPTOR_SIZE, ENTRY_FIELD_OFFSET, DescriptorLayout
from amdgpu_core.isa.targets import LLVM24, SRAMECC, XNACK, Target
from amdgpu_core.objects.elf import model, notes
from amdgpu_core.objects.elf.header import OS_ABIS, build_header
from amdgpu_core.registry.manager import get_registry
from amdgpu_core.support.native import python_class, python_function
from amdgpu_core.syntax.expression_tree import SUBTRACT, Expr, make_constant_expr, make_symbol_expr
from amdgpu_core.syntax.identifiers import AsmSymbol
from amdgpu_core.syntax.sources import decode_text
lazy from amdgpu_core.asm.loader_symbols import check_absolute_objects, read_data_descriptors
lazy from amdgpu_core.asm.metadata_checks import HSA_KEYS, MetadataBlock, MetadataChecker
lazy from amdgpu_core.objects.metadata.document import MetadataError, pack_document, parse_metadata
lazy from amdgpu_core.registry.triples import apply_architecture, complete_target_id

_V3_SWITCHES = {"xnack": XNACK.name, "sram-ecc": SRAMECC.name}


@python_class
class KernelState:
    """The kernels and metadata of one pass. Descriptors may have forward references, so `on_finish` encodes them."""

    def __init__(self, parser: AsmParser) -> None:
        self.parser = parser
        self.kernels: list[KernelDefinition] = []
        self.metadata: list[Any] = []
        """MetadataBlock values. Their module is imported only for a source that has metadata."""
        self._encoded_kernels: list[EncodedKernel] = []

    def on_finish(self) -> None:
        parser = self.parser
        for kernel in self._resolve_kernel_symbols():
            assert kernel.settings is not None
            if kernel.settings.resolve_values(parser):
                try:
                    self._encoded_kernels.append(self._encode_descriptor(kernel, kernel.settings.values))
                except Rejected as error:
                    parser.diagnostics.report_error(error, kernel.locate_setting(error.subject))

    def check_kernels(self, loader_symbols: list[AsmSymbol]) -> None:
        """Run the kernel checks, once fixups are resolved. `loader_symbols` are from `find_loader_symbols`."""
        parser, kernels = self.parser, self._encoded_kernels
        descriptors = {kernel.descriptor_symbol for kernel in self.kernels}
        if other_symbols := [symbol for symbol in loader_symbols if symbol not in descriptors]:
            check_absolute_objects(parser, other_symbols)
            kernels = kernels + read_data_descriptors(parser, other_symbols)
        metadata_checker = None
        if self.metadata:
            metadata_checker = MetadataChecker(
                kernels,
                parser.context.get_target().name,
                lambda name: parser.context.identifiers.intern_bytes(name.encode()).symbol,
                lambda error, source_range, is_error: report_kernel_diagnostic(parser, error, source_range, is_error),
            )
            metadata_checker.mark_kernels_without_agprs(self.metadata)
        if kernels:
            CodeChecker(parser, kernels).check_kernels()
        if metadata_checker is not None:
            metadata_checker.check_blocks(self.metadata)

    def _resolve_kernel_symbols(self) -> list[KernelDefinition]:
        """Return `kernels`, with each `.amd_kernel_code_t` bound to the kernel symbol at its address, if any."""
        if all(kernel.entry_symbol is not kernel.descriptor_symbol for kernel in self.kernels):
            return self.kernels
        symbols = filter(None, (identifier.symbol for identifier in self.parser.context.identifiers.symbol_identifiers))
        symbols_by_address = {
            (symbol.section, symbol.value): symbol for symbol in symbols if symbol.kind == model.STT_AMDGPU_HSA_KERNEL
        }
        kernels = []
        for kernel in self.kernels:
            symbol = symbols_by_address.get((kernel.descriptor_symbol.section, kernel.descriptor_symbol.value))
            kernels.append(kernel._replace(entry_symbol=symbol, descriptor_symbol=symbol) if symbol else kernel)
        return kernels

    def _encode_descriptor(self, kernel: KernelDefinition, values: dict[str, int]) -> EncodedKernel:
        parser, start = self.parser, kernel.descriptor_symbol.value
        descriptor = kernel.layout.encode(values, parser.context.code_object_version)
        kernel.descriptor_symbol.section.storage[start : start + len(descriptor)] = descriptor
        resources = kernel.layout.resources(descriptor)
        wave_size, option_wave_size = resources.wave_size, parser.context.options.wave
        if option_wave_size not in (None, wave_size):
            message = (
                f"kernel {kernel.name} has a wave{wave_size} descriptor, but the options select wave{option_wave_size}"
            )
            raise Rejected(message, "omit the option: the descriptor determines the wave size", code="target")
        if wave_size in parser.context.get_target().wave_sizes:
            parser.context.descriptor_wave_sizes[kernel.name] = wave_size
        return EncodedKernel(kernel, resources, values, {})


# The target and the ABI


@python_function
def declare_os_abi(parser: AsmParser, os_abi: int, origin: str) -> None:
    """Record that `origin`, a directive or triple, requires `os_abi`. If that changes the ABI, restart the pass."""
    if os_abi != parser.context.os_abi:
        if parser.context.options.os_abi is not None or parser.context.previous_pass.os_abi is not None:
            os_name = next((name for name in OS_ABIS if OS_ABIS[name] == os_abi), "unknown")
            hint = "the options or another directive select a different OS"
            raise Rejected(f"{origin} needs the triple amdgcn-amd-{os_name}", hint, code="target")
        parser.context.os_abi, parser.is_ended = os_abi, True


def declare_code_object_version(parser: AsmParser, version: int) -> None:
    """Record that the source requires `version`. Version 2 has other symbols and mnemonics, so it restarts the pass."""
    selected_version = parser.context.options.code_object_version or parser.context.declared_version or version
    if selected_version != version:
        origin = "the options select" if parser.context.options.code_object_version else "another directive selects"
        message = f"this directive needs code object version {version}, but {origin} {selected_version}"
        raise Rejected(message, code="target")
    if parser.context.instruction_set is not None:
        build_header(parser.context.get_target(), parser.context.os_abi, version)
    parser.is_ended = parser.is_ended or version == 2 != parser.context.code_object_version
    parser.context.code_object_version = parser.context.declared_version = version


def parse_target_triple(parser: AsmParser, full_name: str) -> tuple[str, str]:
    """Declare the OS ABI of `full_name`, a triple followed by a target ID. Return its architecture and target ID."""
    parts = full_name.split("-", 4)
    if len(parts) < 5 or not parts[0].startswith("amdg"):
        raise Rejected(f"malformed target {full_name}", "write amdgcn-amd-amdhsa-- and then a target ID", code="target")
    declare_os_abi(parser, OS_ABIS.get(parts[2], model.OSABI_NONE), full_name)
    return parts[0], parts[4]


@python_function
def declare_target(parser: AsmParser, architecture: str, target_id: str) -> None:
    is_llvm24 = architecture != "amdgcn"
    try:
        if is_llvm24:
            target_id = complete_target_id(architecture, target_id)
        declared = _parse_v3_target_id(parser, target_id) or get_registry().get_target(target_id)
        if is_llvm24:
            declared = apply_architecture(architecture, declared)
    except Rejected:
        parser.diagnostics.abort_pass()
        raise
    if parser.context.instruction_set is None:
        parser.configure_target(declared)
        return
    current = parser.context.get_target()
    settings = dict(declared.settings)
    if current.name != declared.name or any(settings.get(name, value) != value for name, value in current.settings):
        parser.diagnostics.abort_pass()
        message = f"the source is for {declared.id}, but the target is {current.id}"
        raise Rejected(message, "omit the target option, or change this line", code="target")
    if not settings.items() <= set(current.settings):
        parser.set_target(current.configured(settings=settings))
    if is_llvm24:
        parser.context.has_llvm24_header = True
        _select_encodings(parser, True)


def _select_encodings(parser: AsmParser, is_llvm24: bool) -> None:
    target = parser.context.get_target()
    if target.has(LLVM24) != is_llvm24:
        parser.set_target(target.select_encodings(is_llvm24=is_llvm24))


def parse_amdgpu_encodings(parser: AsmParser) -> None:
    name = parser.lexer.expect_identifier("llvm22 or llvm24").text.lower()
    if name not in ("llvm22", "llvm24"):
        raise Rejected(f"unknown encodings {name}", "write llvm22 or llvm24")
    _select_encodings(parser, name == "llvm24")


def _parse_v3_target_id(parser: AsmParser, target_id: str) -> Target | None:
    """Parse a target ID of code object version 3, such as `name+xnack+sram-ecc`, in which unlisted switches are off.

    Return None if `target_id` is not in that syntax.
    """
    name, *enabled = target_id.split("+")
    is_hsa = parser.context.os_abi == model.OSABI_HSA
    if ":" in target_id or not set(enabled) <= _V3_SWITCHES.keys():
        return None
    if not enabled and not (is_hsa and parser.context.code_object_version == 3):
        return None
    if is_hsa and parser.context.code_object_version != 2:
        declare_code_object_version(parser, 3)
    target = get_registry().get_target(name)
    switches = {
        switch: v3_name in enabled
        for v3_name, switch in _V3_SWITCHES.items()
        if switch in target.switches or v3_name in enabled
    }
    return target.configured(settings=switches)


def parse_amdgcn_target(parser: AsmParser) -> None:
    architecture, target_id = parse_target_triple(parser, decode_text(parser.lexer.expect_string()))
    declare_target(parser, architecture, target_id)


def parse_code_object_version(parser: AsmParser) -> None:
    declare_code_object_version(parser, parser.expression_parser.parse_absolute())


def require_hsa(parser: AsmParser, directive: str) -> None:
    if parser.context.os_abi != model.OSABI_HSA:
        raise Rejected(f"{directive} needs the triple amdgcn-amd-amdhsa", code="target")
    if parser.context.code_object_version == 2:
        hint = "version 2 uses .amd_kernel_code_t and .amd_amdgpu_hsa_metadata; do not mix directives of two versions"
        raise Rejected(f"{directive} is not part of code object version 2", hint, code="target")


# Kernels


def get_descriptor_layout(parser: AsmParser) -> DescriptorLayout:
    target = parser.context.get_target()
    layout: DescriptorLayout | None = parser.context.instruction_set.descriptor
    if layout is None:
        raise Rejected(f"no plugin defines a kernel descriptor layout for {target.name}", code="target")
    return layout


def parse_amdhsa_kernel(parser: AsmParser) -> None:
    name = parser.lexer.expect_identifier("the kernel's name")
    settings = SettingsBlock(parser, ".end_amdhsa_kernel")
    try:
        require_hsa(parser, ".amdhsa_kernel")
        layout = get_descriptor_layout(parser)
        descriptor = parser.define_label(parser.context.identifiers.intern_bytes(name.raw_text + b".kd"))
    except Rejected as error:
        parser.diagnostics.report_error(error, settings.header_range)
        return
    entry = parser.context.identifiers.get_or_create_symbol(name)
    default_binding = model.STB_LOCAL if entry.is_defined else model.STB_GLOBAL
    descriptor.binding = entry.binding if entry.binding >= 0 else default_binding
    descriptor.kind, descriptor.visibility = model.STT_OBJECT, entry.visibility
    descriptor.size = make_constant_expr(DESCRIPTOR_SIZE)
    # The entry offset is fixed at link time, so the kernel symbol must not be preemptible.
    entry.visibility = entry.visibility or model.STV_PROTECTED
    offset = parser.streamer.section.reserve_bytes(DESCRIPTOR_SIZE)
    entry_expr = make_symbol_expr(entry)
    entry_expr.specifier = "rel64"
    entry_offset = Expr(SUBTRACT, [entry_expr, make_symbol_expr(descriptor)])
    fixup = Fixup(parser.streamer.section, offset + ENTRY_FIELD_OFFSET, 8, entry_offset, settings.header_range)
    parser.streamer.fixups.append(fixup)
    kernel = KernelDefinition(entry, descriptor, layout, settings.header_range, settings)
    parser.get_state(KernelState).kernels.append(kernel)


# Metadata


def emit_note(parser: AsmParser, kind: notes.NoteKind, content: bytes) -> None:
    flags = model.SHF_ALLOC if parser.context.os_abi == model.OSABI_HSA else 0
    section = parser.streamer.get_or_create_section(".note", model.SHT_NOTE, flags)
    section.section.alignment = max(section.section.alignment, 4)
    section.reserve_bytes(-section.size % 4)
    section.emit_bytes(notes.pack_note(kind, content), 1)


def parse_metadata_block(parser: AsmParser, block: TextBlock, parse_text: Callable[[str], Any]) -> Any:
    """Return the result of `parse_text` for `block`. After a MetadataError, report it and return None."""
    try:
        return parse_text(block.text)
    except MetadataError as error:
        parser.diagnostics.report_error(error, block.get_source_range(error.line, error.column, error.length))
        return None


def parse_amdgpu_metadata(parser: AsmParser) -> None:
    header_range = parser.diagnostics.get_statement_range()
    block = TextBlock(parser, ".end_amdgpu_metadata")
    try:
        require_hsa(parser, ".amdgpu_metadata")
    except Rejected as error:
        parser.diagnostics.report_error(error, header_range)
        return
    if document := parse_metadata_block(parser, block, parse_metadata):
        emit_note(parser, notes.METADATA, pack_document(document))
        parser.get_state(KernelState).metadata.append(MetadataBlock(block, document, HSA_KEYS))


DIRECTIVES: dict[str, Callable[[AsmParser], None]] = {
    ".amdgcn_target": parse_amdgcn_target,
    ".amdgpu_encodings": parse_amdgpu_encodings,
    ".amdhsa_code_object_version": parse_code_object_version,
    ".amdhsa_kernel": parse_amdhsa_kernel,
    ".amdgpu_metadata": parse_amdgpu_metadata,
}
