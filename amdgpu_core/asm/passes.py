"""Runs passes over a source until the layout and the ABI reach a fixed point, then builds the object file."""

from amdgpu_core.asm.context import PreviousPassInfo
from amdgpu_core.asm.fixups import resolve_fixups
from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.statements import parse_statements
from amdgpu_core.asm.symbol_table import SymbolTableBuilder, find_loader_symbols, resolve_symbols
from amdgpu_core.diagnostics import (
    Diagnostic,
    Rejected,
    are_suggestions_enabled,
    make_file_error,
    set_suggestions_enabled,
)
from amdgpu_core.mc.match_table import clear_operand_caches
from amdgpu_core.objects.elf import model
from amdgpu_core.objects.elf.header import build_header
from amdgpu_core.support import limits
from amdgpu_core.support.native import Text
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.sources import encode_text, normalize_source
lazy from amdgpu_core.asm.directives.kernels import KernelState
lazy from amdgpu_core.asm.dwarf.compile_unit import emit_debug_info
lazy from amdgpu_core.asm.kernel_blocks.explanations import explain_diagnostics
lazy from amdgpu_core.asm.kernel_blocks.facts import BlockFacts
lazy from amdgpu_core.asm.kernel_blocks.state import KernelBlocks

_WAVE_DIRECTIVE = b".amdhsa_wavefront_size32"


class AssemblyResult(Record):
    parser: AsmParser
    object_file: model.ObjectFile | None
    """None if there were errors."""
    undefined_symbol_errors: tuple[Diagnostic, ...] = ()
    """An error for each undefined symbol, to be reported if the object is linked on its own."""

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The diagnostics, sorted by line of the main file."""
        reported, blocks = self.parser.diagnostics.reported, self.parser.kernel_blocks
        return sorted(explain_diagnostics(blocks.names, reported) if blocks else reported, key=_get_main_file_line)

    @property
    def needs_transforms(self) -> bool:
        """Whether to pass it to `transforms.pipeline.apply_transforms`."""
        return bool(self.parser.context.options.transforms or self.parser.transform_scopes)

    def get_implicit_wave_size(self) -> int | None:
        """Return the wave size of a source without kernel descriptors, whose object file does not record it."""
        return None if self.parser.context.descriptor_wave_sizes else self.parser.context.get_target().wave_size


def _get_main_file_line(diagnostic: Diagnostic) -> int:
    return (diagnostic.notes[-1] if diagnostic.notes else diagnostic).location.line


def assemble_text(
    text: Text, file: str, options: AssemblerOptions, earlier_pass: PreviousPassInfo | None = None
) -> AssemblyResult:
    """Assemble `text`, and return its diagnostics in the result.

    Raise AssemblyError only if `text` cannot be decoded or `options` are invalid. `earlier_pass` is from another
    assembly of the same source, and saves the passes that would determine it again.
    """
    if options.debug or options.transforms:
        options = options._replace(record_source_map=True)
    try:
        text = normalize_source(text)
        previous_pass = earlier_pass or PreviousPassInfo(wave=_predict_wave_size(text, options))
        for _ in range(limits.PASSES):
            parser = _run_pass(text, file, options, previous_pass)
            pass_info = _collect_pass_info(parser, text)
            if pass_info == previous_pass:
                return _build_result(parser, file)
            previous_pass = pass_info
    except Rejected as error:
        raise make_file_error(error, file) from None
    finally:
        _restore_suggestions()
    sizes = zip(parser.provisional_sizes, previous_pass.resolved_sizes, strict=True)
    source_range = next(
        (size_range for (assumed_size, _, size_range), size in sizes if assumed_size != size),
        parser.diagnostics.get_statement_range(),
    )
    message = f"this value changes the layout that it depends on, and does not converge in {limits.PASSES} passes"
    parser.diagnostics.report_error(Rejected(message), source_range)
    return AssemblyResult(parser, None)


def _restore_suggestions() -> None:
    """Undo `limits.SUGGESTIONS`. Operand errors are cached, so those created without a suggestion are discarded."""
    if not are_suggestions_enabled():
        set_suggestions_enabled(True)
        clear_operand_caches()


def _predict_wave_size(text: Text, options: AssemblerOptions) -> int | None:
    """Return 64 if the first descriptor selects wave64, which saves a second pass."""
    if options.wave or (options.target and len(options.target.wave_sizes) == 1):
        return None
    offset = text.find(_WAVE_DIRECTIVE) + len(_WAVE_DIRECTIVE)
    return 64 if offset >= len(_WAVE_DIRECTIVE) and text[offset : offset + 80].split()[:1] == [b"0"] else None


def _run_pass(text: Text, file: str, options: AssemblerOptions, previous_pass: PreviousPassInfo) -> AsmParser:
    _restore_suggestions()
    if (facts := previous_pass.block_facts) is not None:
        # The transforms and the checker need the source map of a kernel block.
        is_recording = options.record_source_map or bool(facts.kernels)
        options = options._replace(uses_snapshot=False, record_source_map=is_recording)
    parser = AsmParser(text, file, options, previous_pass)
    if facts is not None:
        parser.kernel_blocks = KernelBlocks(parser, facts)
    for name, value in options.defines:
        identifier = parser.context.identifiers.intern_bytes(encode_text(name))
        parser.context.assign_symbol(identifier, value, None)
    if options.target:
        parser.configure_target(options.target)
    if options.prepare_parser:
        options.prepare_parser(parser)
    parse_statements(parser)
    if facts is not None and not parser.diagnostics.is_aborted:
        parser.kernel_blocks.finish_source()
    if not parser.diagnostics.is_aborted:
        parser.notify_listeners("on_source_end")
        resolve_symbols(parser)
        parser.notify_listeners("on_finish")
    return parser


def _collect_pass_info(parser: AsmParser, text: Text) -> PreviousPassInfo:
    """Return the input of the next pass. If it equals the input of this pass, this pass is the last."""
    context = parser.context
    previous_pass = context.previous_pass
    assumed_os_abi = model.OSABI_HSA if previous_pass.os_abi is None else previous_pass.os_abi
    if context.options.os_abi is None and context.os_abi != assumed_os_abi:
        return PreviousPassInfo(wave=previous_pass.wave, os_abi=context.os_abi)
    if parser.has_block_directive:
        return previous_pass._replace(block_facts=BlockFacts())
    if (
        parser.kernel_blocks is not None
        and (facts := parser.kernel_blocks.collect_facts()) != previous_pass.block_facts
    ):
        return previous_pass._replace(block_facts=facts)
    if not (previous_pass.is_code_object_v2 or context.options.code_object_version) and _is_code_object_v2(
        parser, text
    ):
        return previous_pass._replace(is_code_object_v2=True)
    if parser.diagnostics.has_errors and parser.has_replaced_keyword:
        return previous_pass._replace(uses_legacy_altmacro=True)
    if parser.diagnostics.is_aborted:
        return previous_pass
    sizes = []
    for assumed_size, expr, size_range in parser.provisional_sizes:
        try:
            sizes.append(parser.expression_parser.evaluate_absolute(expr))
        except Rejected as error:
            parser.diagnostics.report_error(error, size_range)
            sizes.append(assumed_size)
    has_sizes = sizes or previous_pass.resolved_sizes
    pass_info = previous_pass._replace(resolved_sizes=tuple(sizes)) if has_sizes else previous_pass
    wave_sizes = set(context.descriptor_wave_sizes.values())
    if len(wave_sizes) > 1:
        return pass_info._replace(kernel_wave_sizes=tuple(context.descriptor_wave_sizes.items()))
    if wave_sizes and wave_sizes != {context.get_target().wave_size}:
        return pass_info._replace(wave=wave_sizes.pop())
    return pass_info


def _is_code_object_v2(parser: AsmParser, text: Text) -> bool:
    """Return whether the source declares version 2, or fails on a symbol of version 2 before that declaration."""
    if parser.context.declared_version or not parser.diagnostics.has_errors:
        return parser.context.declared_version == 2
    lacks_symbols = any(
        diagnostic.message.startswith(".option.machine_version_") for diagnostic in parser.diagnostics.reported
    )
    return lacks_symbols and text.find(b".hsa_code_object_version") >= 0


def _build_result(parser: AsmParser, file: str) -> AssemblyResult:
    if parser.diagnostics.is_aborted:
        return AssemblyResult(parser, None)
    if parser.context.options.debug:
        emit_debug_info(parser, file)
    relocations = resolve_fixups(parser)
    if not parser.diagnostics.has_errors:  # After an error, code or descriptors are missing.
        loader_symbols = find_loader_symbols(parser)
        if loader_symbols:
            parser.get_state(KernelState)
        parser.notify_listeners("check_kernels", (loader_symbols,))
    builder = SymbolTableBuilder(parser)
    undefined_symbol_errors = builder.add_relocations(relocations)
    if parser.kernel_blocks:
        undefined_symbol_errors = explain_diagnostics(parser.kernel_blocks.names, undefined_symbol_errors)
    sections = builder.finalize_sections()
    if parser.diagnostics.has_errors:
        return AssemblyResult(parser, None)
    target = parser.context.get_target().select_encodings(is_llvm24=parser.context.has_llvm24_header)
    header = build_header(target, parser.context.os_abi, parser.context.code_object_version)
    return AssemblyResult(
        parser, model.ObjectFile(header, sections, builder.list_symbols()), tuple(undefined_symbol_errors)
    )
