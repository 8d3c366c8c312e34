"""The kernel blocks and scopes of one pass, and the handlers of their directives."""

from collections.abc import Callable
from functools import partial
from typing import Any

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.directives import make_unknown_directive_error
from amdgpu_core.asm.directives.kernels import get_descriptor_layout, require_hsa
from amdgpu_core.asm.kernel_blocks.allocator import RegisterAllocator, merge_masks
from amdgpu_core.asm.kernel_blocks.annotations import Annotations
from amdgpu_core.asm.kernel_blocks.declarations import parse_alignment, parse_argument_type, parse_count
from amdgpu_core.asm.kernel_blocks.facts import BlockFacts, KernelFacts
from amdgpu_core.asm.kernel_blocks.header import parse_header
from amdgpu_core.asm.kernel_blocks.kernel import KernelBlock
from amdgpu_core.asm.kernel_blocks.names import Binding, NameTable, Scope
from amdgpu_core.asm.kernel_blocks.operands import RegisterResolver
from amdgpu_core.asm.parser import AsmParser, TransformScope
from amdgpu_core.asm.sections import SectionBuffer
from amdgpu_core.asm.statements import parse_statements
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.kernel_abi import KernelAbi
from amdgpu_core.isa.registers import Register
from amdgpu_core.objects.elf.model import SHF_EXECINSTR
from amdgpu_core.objects.metadata.hsa_schema import METADATA_VERSIONS
from amdgpu_core.objects.metadata.yaml_writer import format_yaml
from amdgpu_core.registry.manager import get_registry
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.identifiers import Identifier
from amdgpu_core.syntax.lexer import GENERATED_FILE, InputFrame
from amdgpu_core.syntax.sources import encode_text

_DEFAULT_LDS_ALIGNMENT = 16
"""That of the widest LDS access."""


class _OpenKernel(Record):
    block: KernelBlock
    section: SectionBuffer
    scope_depth: int
    """The number of scopes, including the block's own."""
    first_use_index: int
    """In `RegisterUsageTracker.max_uses`."""
    transform_scope: TransformScope


class KernelBlocks:
    def __init__(self, parser: AsmParser, assumed_facts: BlockFacts) -> None:
        self._parser, self._assumed_facts = parser, assumed_facts
        self.kernels: list[KernelBlock] = []
        self._open: _OpenKernel | None = None
        self.names = NameTable(parser)
        self.annotations = Annotations(parser, self.names)
        self._outer_allocator = RegisterAllocator(assumed_facts.excluded_registers)
        self._excluded_registers: dict[str, int] = {}
        self._entry_names: set[str] = set()
        self._metadata: list[dict[str, Any]] = []
        self._text_padding: list[str] = []
        self._resolver = RegisterResolver(parser, self.names, self._use_entry_register)
        self._resolver.numbered_registers = self._excluded_registers
        parser.operand_parser.register_names = self._resolver

    def parse_directive(self, directive: str) -> None:
        match directive:
            case ".kernel":
                self._parse_kernel()
            case ".end_kernel":
                self._parse_end_kernel()
            case ".scope":
                self.names.scopes.append(Scope(self._get_statement_range(), self._get_allocator().live_count))
                self.annotations.record_directive()
            case ".end_scope":
                self._parse_end_scope()
            case ".arg":
                self._parse_argument()
            case ".lds":
                self._parse_lds()
            case _:
                self._parse_registers(directive)

    def collect_facts(self) -> BlockFacts:
        return BlockFacts(
            tuple(block.collect_facts() for block in self.kernels),
            self._excluded_registers if self._outer_allocator.used_masks else {},
            frozenset(filter(self.names.has_symbol, self._entry_names)),
        )

    def _get_statement_range(self) -> SourceRange:
        return self._parser.diagnostics.get_statement_range()

    def _get_allocator(self) -> RegisterAllocator:
        return self._open.block.allocator if self._open else self._outer_allocator

    def _get_block(self, directive: str) -> KernelBlock:
        if self._open is None:
            raise Rejected(f"{directive} is outside a kernel block", "put it after .kernel", code="syntax")
        return self._open.block

    def _use_entry_register(self, name: str) -> Register:
        return self._get_block(name).use_entry_register(name)

    def _get_abi(self) -> KernelAbi:
        """Return the ABI at the default wave size, since other kernels' descriptors change that of the target."""
        options, target = self._parser.context.options, self._parser.context.get_target()
        wave_size = options.wave or (options.target.wave_size if options.target else target.wave_sizes[0])
        abi = get_registry().get_instruction_set(target.configured(wave_size)).kernel_abi
        if abi is None:
            self._parser.diagnostics.abort_pass()
            raise Rejected(f"no plugin defines kernel blocks and named registers for {target.name}", code="target")
        return abi

    def _expand_lines(self, lines: list[str]) -> None:
        text = encode_text("".join(f"{line}\n" for line in lines))
        self._parser.lexer.push_frame(InputFrame(text, GENERATED_FILE, "generated for this directive"))

    # Kernels

    def _parse_kernel(self) -> None:
        parser, abi = self._parser, self._get_abi()
        try:
            require_hsa(parser, ".kernel")
        except Rejected:
            parser.diagnostics.abort_pass()
            raise
        if self._open is not None:
            self._report_unterminated_kernel(self._open)
        header = parse_header(parser, abi.max_workgroup_size)
        known_facts, index = self._assumed_facts.kernels, len(self.kernels)
        facts = known_facts[index] if index < len(known_facts) else KernelFacts()
        block = KernelBlock(header, abi, get_descriptor_layout(parser), facts, self._outer_allocator)
        self.kernels.append(block)
        self.annotations.record_directive(block.entry.registers)
        self.names.scopes.append(Scope(header.source_range, 0))
        self._bind_entry_names(block)
        self._resolver.numbered_registers = block.numbered_registers
        if index == 0:
            self._install_setting_handlers()
        symbol = parser.lexer.identifiers.intern_bytes(encode_text(header.name)).symbol
        section, lines = parser.streamer.section, block.format_start(has_binding=bool(symbol and symbol.binding >= 0))
        if not section.section.flags & SHF_EXECINSTR:
            section, lines = self._get_text_section(), [".text", *lines]
        use_count, transform_scope = len(parser.register_usage.max_uses), parser.begin_transforms(header.transforms)
        self._open = _OpenKernel(block, section, len(self.names.scopes), use_count, transform_scope)
        self._expand_lines([*lines, *block.entry.prologue])

    def _get_text_section(self) -> SectionBuffer:
        return next(iter(self._parser.streamer.sections.values()))

    def _bind_entry_names(self, block: KernelBlock) -> None:
        self._entry_names.update(block.abi.entry_names)
        for text in block.abi.entry_names:
            name = self._parser.lexer.identifiers.intern_bytes(text.encode())
            if text not in self._assumed_facts.symbol_names and not (name.symbol and name.symbol.is_defined):
                self.names.bind_name(name, Binding(block.entry.registers.get(text), block.header.source_range, True))

    def _install_setting_handlers(self) -> None:
        for text in get_descriptor_layout(self._parser).directives:
            name = self._parser.lexer.identifiers.intern_bytes(text.encode())
            name.directive_handler, name.is_control_directive = partial(self._parse_setting, name), True

    def _parse_setting(self, name: Identifier, parser: AsmParser) -> None:
        if self._open is None:
            raise make_unknown_directive_error(parser, name)
        value = parser.expression_parser.parse_absolute()
        self._open.block.add_setting(name.text, value, self._get_statement_range(), parser.context.code_object_version)
        self.annotations.record_directive()

    def _parse_end_kernel(self) -> None:
        parser, kernel = self._parser, self._open
        if kernel is None:
            raise Rejected("no .kernel is open here", code="syntax")
        block, register_counts = kernel.block, self._close_kernel(kernel)
        self.annotations.record_directive()
        if parser.streamer.section.section is not kernel.section.section:
            message = f"kernel {block.header.name} starts in {kernel.section.section.name}, but ends in another section"
            raise Rejected(message, "put its data between .pushsection and .popsection", code="kernel-block")
        try:
            lines, metadata = block.build_end(register_counts, parser.context.code_object_version)
        except Rejected as error:
            parser.diagnostics.report_error(error, block.setting_ranges.get(error.subject, block.header.source_range))
            return
        self._metadata.append(metadata)
        if kernel.section.section is self._get_text_section().section:
            self._text_padding = list(block.abi.end_padding)
        else:
            lines += block.abi.end_padding
        self._expand_lines(lines)

    def _close_kernel(self, kernel: _OpenKernel) -> dict[str, int]:
        """Return the register counts of `kernel`, including those of inserted instructions."""
        self._close_unterminated_scopes(kernel.scope_depth)
        self.names.close_scope()
        block, counts = kernel.block, kernel.block.count_registers()
        self._parser.end_transforms(kernel.transform_scope, block.find_branch_registers())
        self._open, self._resolver.numbered_registers = None, self._excluded_registers
        if self._outer_allocator.live_count:
            merge_masks(self._excluded_registers, block.numbered_registers)
            merge_masks(self._excluded_registers, block.hardware_registers)
        for use in self._parser.register_usage.max_uses[kernel.first_use_index :]:
            counts[use.file.name] = max(counts.get(use.file.name, 0), use.register_count)
        return counts

    def _report_unterminated_kernel(self, kernel: _OpenKernel) -> None:
        error = Rejected(f"unterminated block: kernel {kernel.block.header.name} has no .end_kernel", code="syntax")
        self._parser.diagnostics.report_error(error, kernel.block.header.source_range)
        self._close_kernel(kernel)

    def finish_source(self) -> None:
        """Report what is still open, and assemble the padding and the metadata of all blocks."""
        parser = self._parser
        if self._open is not None:
            self._report_unterminated_kernel(self._open)
        self._close_unterminated_scopes(1)
        self.names.close_scope()
        self.names.report_unbound_references()
        if not self._metadata:
            return
        version = parser.context.code_object_version
        document = {
            "amdhsa.version": METADATA_VERSIONS[version],
            **({"amdhsa.target": f"amdgcn-amd-amdhsa--{parser.context.get_target().id}"} if version > 3 else {}),
            "amdhsa.kernels": self._metadata,
        }
        padding = [".text", *self._text_padding] if self._text_padding else []
        parser.lexer.statement_start = min(parser.lexer.statement_start, parser.lexer.end - 1)
        self._expand_lines([*padding, ".amdgpu_metadata", format_yaml(document) + "\t.end_amdgpu_metadata", ".end"])
        parser.is_ended = False
        parse_statements(parser)

    # Scopes

    def _parse_end_scope(self) -> None:
        if len(self.names.scopes) == (self._open.scope_depth if self._open else 1):
            raise Rejected("no .scope is open here", code="syntax")
        self._get_allocator().release_registers(self.names.close_scope().live_count)
        self.annotations.record_directive()

    def _close_unterminated_scopes(self, depth: int) -> None:
        while len(self.names.scopes) > depth:
            error = Rejected("unterminated scope: no .end_scope follows", code="syntax")
            self._parser.diagnostics.report_error(error, self.names.close_scope().source_range)

    # Declarations

    def _declare_name(
        self, name: Identifier, parse_value: Callable[[], Register | int], fallback: Register | int
    ) -> None:
        """After an error `name` is declared as `fallback`, so that its uses cause no further errors."""
        try:
            value = parse_value()
        except Rejected:
            self.names.bind_name(name, Binding(fallback, self._get_statement_range()))
            raise
        self.names.bind_name(name, Binding(value, self._get_statement_range()))
        self.annotations.record_directive({name.text: value})

    def _parse_argument(self) -> None:
        block, name = self._get_block(".arg"), self.names.expect_new_name()
        self._declare_name(name, lambda: block.add_argument(name.text, *parse_argument_type(self._parser)), 0)

    def _parse_lds(self) -> None:
        block, name = self._get_block(".lds"), self.names.expect_new_name()

        def parse_address() -> int:
            self._parser.lexer.expect_char(ord(","))
            size = parse_count(self._parser, "the size of an LDS variable")
            return block.add_lds(name.text, size, parse_alignment(self._parser, _DEFAULT_LDS_ALIGNMENT))

        self._declare_name(name, parse_address, 0)

    def _parse_registers(self, directive: str) -> None:
        parser = self._parser
        pool = (self._open.block.abi if self._open else self._get_abi()).pools.get(directive)
        if pool is None or not pool.size:
            message = f"{parser.context.get_target().name} has no registers for {directive}"
            raise Rejected(message, code="unsupported")
        name = self.names.expect_new_name()
        self.names.require_register_name(name)
        count = parse_count(parser, "a register count") if parser.lexer.accept_char(ord(",")) else 1
        self._declare_name(
            name,
            lambda: self._get_allocator().allocate_register(pool, count, name.text, parse_alignment(parser, 1)),
            Register(pool.file, 0, min(count, pool.size)),
        )
