"""Checks each kernel's code against its descriptor. A violation is an error if the kernel cannot run correctly."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from operator import attrgetter
from typing import Any, final

from amdgpu_core.asm.call_graph import CallGraph
from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.directives.blocks import SettingsBlock
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.register_usage import MaxRegisterUse
from amdgpu_core.asm.sections import SectionBuffer
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.descriptors import DESCRIPTOR_SIZE, ENTRY_ALIGNMENT, DescriptorLayout, KernelFault, Resources
from amdgpu_core.objects.elf import model
from amdgpu_core.support.native import i64, python_class
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.identifiers import AsmSymbol, Identifier

_get_offset, _get_value = attrgetter("offset"), attrgetter("value")


@python_class
class KernelDefinition(Record):
    entry_symbol: AsmSymbol
    """The label of the first instruction, or of the `amd_kernel_code_t` header that precedes it."""
    descriptor_symbol: AsmSymbol
    """The same as `entry_symbol` if the kernel has such a header."""
    layout: DescriptorLayout
    source_range: SourceRange
    settings: SettingsBlock | None
    """None if the descriptor is written as data."""

    @property
    def name(self) -> str:
        return self.entry_symbol.name

    def locate_setting(self, name: str) -> SourceRange:
        return self.source_range if self.settings is None else self.settings.get_setting_range(name)


class EncodedKernel(Record):
    kernel: KernelDefinition
    resources: Resources
    values: dict[str, int]
    """The descriptor's settings."""
    used_counts: dict[str, int]
    """For each register file, the highest index in the kernel's code plus one. `CodeChecker` fills it in."""


def report_kernel_diagnostic(
    parser: AsmParser, error: Rejected, source_range: SourceRange, is_error: bool = False
) -> None:
    """Report `error` unless `--allow` lists its code. Unlike other errors, kernel errors can be suppressed."""
    if error.code not in parser.context.options.allow:
        parser.diagnostics.report_diagnostic(error, source_range, "error" if is_error else "warning")


def merge_register_uses(maximums: dict[str, MaxRegisterUse], uses: list[MaxRegisterUse]) -> dict[str, MaxRegisterUse]:
    """Update `maximums`, which holds the use of the highest register of each file, and return it."""
    use: MaxRegisterUse
    for use in uses:
        maximum: MaxRegisterUse | None = maximums.get(use.file.name)
        if maximum is None or maximum.register_count <= use.register_count:
            maximums[use.file.name] = use
    return maximums


@final
class CodeChecker:
    _parser: AsmParser
    _kernels: list[EncodedKernel]
    _uses: dict[SectionBuffer, list[MaxRegisterUse]]
    _use_offsets: dict[SectionBuffer, list[int]]
    """The offsets of `_uses`, which are sorted by them."""
    _function_starts: dict[Any, list[int]] | None

    def __init__(self, parser: AsmParser, kernels: list[EncodedKernel]) -> None:
        self._parser, self._kernels = parser, kernels
        self._uses, self._use_offsets, self._function_starts = {}, {}, None
        use: MaxRegisterUse
        for use in parser.register_usage.max_uses:
            self._uses.setdefault(use.section, []).append(use)
        for section, uses in self._uses.items():
            uses.sort(key=_get_offset)
            self._use_offsets[section] = list(map(_get_offset, uses))

    def check_kernels(self) -> None:
        function_uses = set(self._parser.register_usage.max_uses)
        valid_kernels = []
        for info in self._kernels:
            kernel = info.kernel
            entry: AsmSymbol = kernel.entry_symbol
            self._check_symbols(kernel)
            uses = (
                [] if entry.section is None else self._get_uses(entry.section, entry.value, self._get_code_end(entry))
            )
            function_uses.difference_update(uses)
            maximums = merge_register_uses({}, uses)
            info.used_counts.update(_get_register_counts(maximums))
            violations = list(kernel.layout.faults(info.resources, info.values, info.used_counts))
            for violation in violations:
                self._report_violation(kernel, violation, maximums, f"in kernel {kernel.name}")
            if entry.section is not None and not _filter_errors(violations):
                valid_kernels.append((info, maximums))
        if function_uses:
            self._check_callees(valid_kernels)

    def _get_uses(self, section: SectionBuffer, start: int, end: int) -> list[MaxRegisterUse]:
        offsets = self._use_offsets.get(section)
        return self._uses[section][bisect_left(offsets, start) : bisect_left(offsets, end)] if offsets else []

    def _report_violation(
        self, kernel: KernelDefinition, violation: KernelFault, maximums: dict[str, MaxRegisterUse], context: str
    ) -> None:
        use = maximums.get(violation.subject)
        source_range = SourceRange(use.frame, use.start, use.end) if use else kernel.locate_setting(violation.subject)
        hint = violation.hint
        if hint and kernel.settings is None:
            hint += (
                f"; {kernel.descriptor_symbol.name} is written as data, which `amdgpu disasm` converts to directives"
            )
        error = Rejected(f"{context}, {violation.message}", hint, code=f"kernel-{violation.code}")
        report_kernel_diagnostic(self._parser, error, source_range, violation.is_error)

    # Called functions

    def _check_callees(self, kernels: list[tuple[EncodedKernel, dict[str, MaxRegisterUse]]]) -> None:
        """Check the functions that `kernels` reach."""
        graph: CallGraph = CallGraph(self._parser, self._get_function_boundaries())
        for info, maximums in kernels:
            if not _find_callee_violations(info, self._merge_callee_uses(graph, info, maximums, True)):
                continue
            # A function whose address is only taken may never be called, so its violations are warnings.
            for follows_addresses in (False, True):
                callee_maximums = self._merge_callee_uses(graph, info, maximums, follows_addresses)
                violations = _find_callee_violations(info, callee_maximums)
                for violation in violations:
                    context = f"in code that kernel {info.kernel.name} {'refers to' if follows_addresses else 'calls'}"
                    violation = violation._replace(is_error=violation.is_error and not follows_addresses)
                    self._report_violation(info.kernel, violation, callee_maximums, context)
                if violations:
                    break

    def _merge_callee_uses(
        self, graph: CallGraph, info: EncodedKernel, maximums: dict[str, MaxRegisterUse], follows_addresses: bool
    ) -> dict[str, MaxRegisterUse]:
        """Return a copy of `maximums`, updated with the functions that the kernel reaches in `graph`."""
        entry: AsmSymbol = info.kernel.entry_symbol
        callee_maximums = dict(maximums)
        for section, start, end in graph.find_reachable(entry.section, entry.value, follows_addresses):
            merge_register_uses(callee_maximums, self._get_uses(section, start, end))
        return callee_maximums

    def _get_function_boundaries(self) -> dict[SectionBuffer, list[int]]:
        boundaries = {section: {0, *starts} for section, starts in self._get_function_starts().items()}
        for info in self._kernels:
            if info.kernel.entry_symbol.section is not None:
                boundaries[info.kernel.entry_symbol.section].add(self._get_code_end(info.kernel.entry_symbol))
        return {section: sorted(offsets) for section, offsets in boundaries.items()}

    # Symbols

    def _check_symbols(self, kernel: KernelDefinition) -> None:
        entry: AsmSymbol = kernel.entry_symbol
        if entry.section is not None:
            self._check_alignment(kernel, entry, "entry", ENTRY_ALIGNMENT)
            if not entry.section.section.flags & model.SHF_EXECINSTR:
                message = f"kernel {kernel.name} is in {entry.section.section.name}, which is not a code section"
                error = Rejected(message, "put .text before its label", code="kernel-symbol")
                report_kernel_diagnostic(self._parser, error, kernel.source_range)
        elif entry.is_defined and entry.expr is None:
            error = Rejected(f"kernel {kernel.name} is a constant, not the label of its code", code="kernel-symbol")
            report_kernel_diagnostic(self._parser, error, kernel.source_range, True)
        if kernel.descriptor_symbol is not entry:
            self._check_alignment(kernel, kernel.descriptor_symbol, "descriptor", DESCRIPTOR_SIZE)

    def _check_alignment(self, kernel: KernelDefinition, symbol: AsmSymbol, subject: str, alignment: i64) -> None:
        """Report a misaligned `symbol`. A misaligned section is only a warning, because our linker realigns it."""
        section = symbol.section.section
        if symbol.value % alignment:
            problem = f"is at offset {symbol.value} of {section.name}, which is not a multiple of {alignment}"
        elif section.alignment < alignment:
            problem = f"must be aligned to {alignment} bytes, but {section.name} is aligned to only {section.alignment}"
        else:
            return
        hint = f"put .p2align {alignment.bit_length() - 1} before it"
        error = Rejected(f"the {subject} of kernel {kernel.name} {problem}", hint, code="kernel-alignment")
        report_kernel_diagnostic(self._parser, error, kernel.source_range, symbol.value % alignment > 0)

    def _get_code_end(self, entry: AsmSymbol) -> int:
        """Return the end offset of `entry` from its size or, if it has none, the start of the next function."""
        if entry.size is not None:
            try:
                if size := self._parser.expression_parser.evaluate_absolute(entry.size):
                    return entry.value + size
            except Rejected:  # The symbol table reports it.
                return entry.value
        starts = self._get_function_starts()[entry.section]
        return starts[bisect_right(starts, entry.value)] if entry.value < starts[-1] else int(entry.section.size)

    def _get_function_starts(self) -> dict[Any, list[int]]:
        if self._function_starts is None:
            symbols = [info.kernel.entry_symbol for info in self._kernels]
            name: Identifier
            for name in self._parser.context.identifiers.symbol_identifiers:
                if name.symbol is not None and name.symbol.kind == model.STT_FUNC:
                    symbols.append(name.symbol)
            self._function_starts = {}
            symbol: AsmSymbol
            for symbol in sorted(symbols, key=_get_value):
                self._function_starts.setdefault(symbol.section, []).append(symbol.value)
        return self._function_starts


def _get_register_counts(maximums: dict[str, MaxRegisterUse]) -> dict[str, int]:
    counts = {}
    use: MaxRegisterUse
    for file_name, use in maximums.items():
        counts[file_name] = use.register_count
    return counts


def _filter_errors(violations: Iterable[KernelFault]) -> list[KernelFault]:
    return [violation for violation in violations if violation.is_error]


def _find_callee_violations(info: EncodedKernel, maximums: dict[str, MaxRegisterUse]) -> list[KernelFault]:
    """Return the register errors that the uses in `maximums` cause."""
    used_counts = info.used_counts | _get_register_counts(maximums)
    if used_counts == info.used_counts:
        return []
    return _filter_errors(info.kernel.layout.faults(info.resources, info.values, used_counts))
