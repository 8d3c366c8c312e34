"""The target, the ABI and the symbols of one pass."""

from typing import Any, final

from amdgpu_core.asm.diagnostic_engine import DiagnosticEngine
from amdgpu_core.asm.options import DEFAULT_CODE_OBJECT_VERSION, AssemblerOptions
from amdgpu_core.asm.register_usage import RegisterUsageTracker
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.instruction_set import InstructionSet
from amdgpu_core.isa.targets import LLVM24, Target
from amdgpu_core.objects.elf.model import OSABI_HSA
from amdgpu_core.registry.manager import get_registry
from amdgpu_core.support.native import i64
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.expression_tree import Expr
from amdgpu_core.syntax.identifiers import AsmSymbol, Identifier, IdentifierTable
lazy from amdgpu_core.mc.snapshot.instruction_set import get_cached_instruction_set

_HSA_VERSION_SYMBOLS = (
    ".amdgcn.gfx_generation_number",
    ".amdgcn.gfx_generation_minor",
    ".amdgcn.gfx_generation_stepping",
)
_LEGACY_VERSION_SYMBOLS = (
    ".option.machine_version_major",
    ".option.machine_version_minor",
    ".option.machine_version_stepping",
)


class PreviousPassInfo(Record):
    """The values that an earlier pass determined only after the statements that depend on them."""

    resolved_sizes: tuple[int, ...] = ()
    """The final value of each of `AsmParser.provisional_sizes`."""
    wave: int | None = None
    kernel_wave_sizes: tuple[tuple[str, int], ...] = ()
    """The name and wave size of each kernel, if the wave sizes differ."""
    uses_legacy_altmacro: bool = False
    """Whether the source needs the older `.altmacro`, which substituted a parameter only after a backslash."""
    os_abi: int | None = None
    is_code_object_v2: bool = False
    block_facts: Any = None
    """The BlockFacts of a source with kernel blocks or named registers, or None."""


@final
class AssemblerContext:
    options: AssemblerOptions
    previous_pass: PreviousPassInfo
    identifiers: IdentifierTable
    instruction_set: Any
    """None until the target is set."""
    os_abi: i64
    code_object_version: i64
    declared_version: i64
    """The code object version that the source declares, or 0."""
    has_llvm24_header: bool
    """Whether the target or a triple selects LLVM 24. `.amdgpu_encodings` changes only the instructions."""
    kernel_wave_sizes: dict[str, int]
    """`previous_pass.kernel_wave_sizes` by kernel name."""
    descriptor_wave_sizes: dict[str, int]
    """The wave size in each kernel's descriptor."""
    _diagnostics: DiagnosticEngine
    _register_usage: RegisterUsageTracker

    def __init__(
        self,
        options: AssemblerOptions,
        previous_pass: PreviousPassInfo,
        identifiers: IdentifierTable,
        diagnostics: DiagnosticEngine,
        register_usage: RegisterUsageTracker,
    ) -> None:
        self.options, self.previous_pass, self.identifiers = options, previous_pass, identifiers
        self._diagnostics, self._register_usage = diagnostics, register_usage
        self.instruction_set, self.has_llvm24_header = None, False
        self.kernel_wave_sizes, self.descriptor_wave_sizes = dict(previous_pass.kernel_wave_sizes), {}
        os_abi = previous_pass.os_abi if options.os_abi is None else options.os_abi
        self.os_abi = OSABI_HSA if os_abi is None else os_abi
        self.declared_version = 2 if previous_pass.is_code_object_v2 else 0
        self.code_object_version = options.code_object_version or self.declared_version or DEFAULT_CODE_OBJECT_VERSION

    def get_target(self) -> Target:
        """Return the target. If none is set, abort the pass and raise Rejected."""
        instruction_set: InstructionSet | None = self.instruction_set
        if instruction_set is None:
            self._diagnostics.abort_pass()
            raise Rejected("no target is set", "pass --target, or start the file with .amdgcn_target", code="target")
        return instruction_set.target

    def load_instruction_set(self, target: Target) -> None:
        """Set `instruction_set`. The first call also predefines the symbols of `target`."""
        is_first_target: bool = self.instruction_set is None
        if self.options.uses_snapshot and not (self.options.record_source_map or self.options.record_locations):
            self.instruction_set = get_cached_instruction_set(target)
        else:
            self.instruction_set = get_registry().get_instruction_set(target)
        if is_first_target:
            self.has_llvm24_header = target.has(LLVM24)
            is_hsa = self.os_abi == OSABI_HSA
            is_legacy_abi = not is_hsa or self.code_object_version == 2
            for names in [_HSA_VERSION_SYMBOLS] * is_hsa + [_LEGACY_VERSION_SYMBOLS] * is_legacy_abi:
                for name, value in zip(names, target.version, strict=True):
                    self.predefine_symbol(name, value)
            for name, value in self.instruction_set.symbols.items():
                self.predefine_symbol(name, value)

    def predefine_symbol(self, text: str, value: i64) -> Identifier:
        """Assign `value` to the symbol named `text` unless it is defined. The object file omits the symbol."""
        name: Identifier = self.identifiers.intern_bytes(text.encode())
        if name.symbol is None or not name.symbol.is_defined:
            self.assign_symbol(name, value, None).is_omitted = True
        return name

    def define_symbol(self, name: Identifier) -> AsmSymbol:
        """Return the symbol of `name`, marked as defined and immutable. Raise Rejected if it already was."""
        symbol: AsmSymbol = self.identifiers.get_or_create_symbol(name)
        if symbol.is_defined and not symbol.is_immutable:
            self.identifiers.value_epoch += 1
            symbol = _clone_symbol(name, symbol)
        elif symbol.is_defined:
            is_in_expansion: bool = self._diagnostics.get_statement_range().frame.parent is not None
            hint = "inside a macro, add \\@ to a label's name" if is_in_expansion else ""
            raise Rejected(f"{name.text} is already defined", hint, code="symbol")
        symbol.is_defined = symbol.is_immutable = True
        return symbol

    def assign_symbol(self, name: Identifier, value: i64, expr: Expr | None) -> AsmSymbol:
        """Assign `expr` to `name`, or the absolute `value` if `expr` is None."""
        symbol: AsmSymbol = self.identifiers.get_or_create_symbol(name)
        if symbol.is_immutable:
            raise Rejected(f"{name.text} is already defined, and cannot be given another value", code="symbol")
        if symbol.is_absolute:
            self.identifiers.value_epoch += 1
        if symbol.is_defined and symbol.is_referenced:  # Unevaluated expressions keep the earlier definition.
            symbol = _clone_symbol(name, symbol)
        if name.is_register_counter:
            self._register_usage.invalidate_cached_counts()
        symbol.is_defined, symbol.is_absolute, symbol.value, symbol.expr = True, expr is None, value, expr
        if expr is not None:
            symbol.source_range = self._diagnostics.get_statement_range()
        return symbol


def _clone_symbol(name: Identifier, original: AsmSymbol) -> AsmSymbol:
    """Bind `name` to a new, undefined symbol with the ELF attributes of `original`."""
    symbol: AsmSymbol = AsmSymbol(name.text)
    symbol.binding, symbol.kind, symbol.visibility = original.binding, original.kind, original.visibility
    symbol.size, symbol.is_omitted = original.size, original.is_omitted
    name.symbol = symbol
    return symbol
