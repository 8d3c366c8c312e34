"""The parser state of one pass. The statement loop is in statements.py, and the handlers are in directives/."""

from collections.abc import Callable
from typing import Any, final

from amdgpu_core.asm.context import AssemblerContext, PreviousPassInfo
from amdgpu_core.asm.diagnostic_engine import DiagnosticEngine, SourceRange
from amdgpu_core.asm.operand_parser import OperandParser
from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.asm.register_usage import RegisterFileUsage, RegisterUsageTracker
from amdgpu_core.asm.streamer import ObjectStreamer
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.targets import CODE_OBJECT_V2, Target
from amdgpu_core.mc.match_table import get_match_table
from amdgpu_core.mc.matcher import Matcher
from amdgpu_core.objects.elf.model import OSABI_HSA
from amdgpu_core.support.native import Text, i64
from amdgpu_core.syntax.expression_tree import Expr, RelocatableValue
from amdgpu_core.syntax.expressions import DEPENDS_ON_LOCATION, ExpressionParser
from amdgpu_core.syntax.functions import BUILTIN_FUNCTIONS, wrap_function
from amdgpu_core.syntax.identifiers import AsmSymbol, Identifier, release_identifier_table
from amdgpu_core.syntax.lexer import Lexer

_EVENTS = ("on_padding", "on_section_exit", "on_source_end", "on_finish", "check_kernels")
"""`on_finish` occurs once the symbols are resolved, and `check_kernels` after the fixups of the last pass are."""
_TOTAL_VGPR_COUNT, _AGPR_COUNT, _OWN_VGPR_COUNT = ".kernel.vgpr_count", ".kernel.agpr_count", ".kernel.own vgpr_count"


@final
class TransformScope:
    """A range of source map indices with its own transforms. The indices are valid only if the map is recorded."""

    start: i64
    end: i64
    transforms: i64
    free_register: i64
    """The first scalar register that the range does not use. A long branch takes its temporaries from there."""

    def __init__(self, start: i64, transforms: i64) -> None:
        self.start, self.end, self.transforms, self.free_register = start, start, transforms, 0


@final
class AsmParser:
    """The argument of every directive handler. As in LLVM, it provides the lexer, the context and the streamer."""

    text: Text
    file: str
    lexer: Lexer
    expression_parser: ExpressionParser
    operand_parser: OperandParser
    matcher: Matcher
    context: AssemblerContext
    streamer: ObjectStreamer
    diagnostics: DiagnosticEngine
    register_usage: RegisterUsageTracker

    is_ended: bool
    """Whether the rest of the source is ignored: after `.end`, or because the pass must restart with another ABI."""
    conditional_stack: list[Any]
    conditional_depth: i64
    """The number of open conditionals. `conditional_stack` never shrinks, since that costs more than a conditional."""
    macro_call_count: i64
    is_altmacro: bool
    has_replaced_keyword: bool
    """Whether any expanded macro body had `MacroBody.replaces_keyword` set."""
    included_files: dict[str, bytes]
    provisional_sizes: list[Any]
    """The assumed value, expression and source range of each size that depends on a forward reference."""
    _has_kernel_counters: bool
    transform_scopes: list[TransformScope]
    """In source order. They do not nest."""
    pending_edits: list[Any]
    """The rest of `AssemblerOptions.edits`, in reverse order."""
    has_pending_edits: bool
    kernel_blocks: Any
    """The KernelBlocks of this pass if `PreviousPassInfo.block_facts` is set, or else None."""
    has_block_directive: bool
    """Whether the pass ended at a directive that needs `kernel_blocks`."""
    _directive_states: dict[Any, Any]
    _listeners: dict[str, list[Any]]

    def __init__(self, text: Text, file: str, options: AssemblerOptions, previous_pass: PreviousPassInfo) -> None:
        self.text, self.file = text, file
        self.lexer = Lexer(text, file)
        self.diagnostics = DiagnosticEngine(self.lexer, options)
        self.streamer = ObjectStreamer(self.lexer, options.record_source_map, options.record_locations)
        self.expression_parser = ExpressionParser(
            self.lexer, dict(BUILTIN_FUNCTIONS), self.streamer.create_temporary_label, self.count_preceding_registers
        )
        self.operand_parser = OperandParser(
            self.expression_parser, self.diagnostics.warn_shadowed_symbol, self.diagnostics.warn_octal
        )
        self.matcher = Matcher(self.operand_parser.operands, self.operand_parser)
        self.register_usage = RegisterUsageTracker(self.operand_parser, self.matcher)
        self.context = AssemblerContext(
            options, previous_pass, self.lexer.identifiers, self.diagnostics, self.register_usage
        )
        self.is_ended = self.is_altmacro = self.has_replaced_keyword = self._has_kernel_counters = False
        self.kernel_blocks, self.has_block_directive = None, False
        self.macro_call_count = self.conditional_depth = 0
        self.conditional_stack, self.provisional_sizes = [], []
        self.included_files, self._directive_states = {}, {}
        self.transform_scopes, self.pending_edits = [], list(reversed(options.edits))
        self.has_pending_edits = len(self.pending_edits) > 0
        self._listeners = {event: [] for event in _EVENTS}

    def get_state(self, state_class: Callable[[AsmParser], Any]) -> Any:
        """Return this pass's instance of `state_class`, which holds the state of a group of directives.

        The first call creates the instance, and registers as a listener each method that is named in `_EVENTS`.
        """
        state = self._directive_states.get(state_class)
        if state is None:
            state = self._directive_states[state_class] = state_class(self)
            for event, listeners in self._listeners.items():
                listeners += [getattr(state, event)] if hasattr(state, event) else []
        return state

    def begin_transforms(self, transforms: i64) -> TransformScope:
        """Apply `transforms`, instead of those of the options, to the statements up to `end_transforms`."""
        scope: TransformScope = TransformScope(len(self.streamer.source_map or ()), transforms)
        self.transform_scopes.append(scope)
        return scope

    def end_transforms(self, scope: TransformScope, free_register: i64) -> None:
        scope.end, scope.free_register = len(self.streamer.source_map or ()), free_register

    def notify_listeners(self, event: str, arguments: tuple[Any, ...] = ()) -> None:
        for listener in self._listeners[event][:]:
            listener(*arguments)

    def recover_from_error(self, error: Rejected) -> None:
        """Report `error`, and skip the rest of its statement."""
        self.diagnostics.report_error(error)
        self.expression_parser.depth = 0
        self.lexer.skip_statement()

    def release_resources(self) -> None:
        """Make the parser unusable, and pass its identifiers on to a later one. Call this at most once.

        Reference counting then frees the parser: a garbage collection costs much more.
        """
        self._directive_states.clear()
        self._listeners.clear()
        self.operand_parser.register_names = None
        self.expression_parser.before_counter_read = None
        name: Identifier
        for name in self.context.identifiers.symbol_identifiers:
            if name.symbol is not None:
                name.symbol.size = None
        if self.kernel_blocks is None and self.context.options.prepare_parser is None:
            release_identifier_table(self.context.identifiers)

    def configure_target(self, target: Target) -> None:
        """Set `target` with the wave size and code object version of this pass."""
        context: AssemblerContext = self.context
        previous_wave = context.previous_pass.wave if context.previous_pass.wave in target.wave_sizes else None
        if context.code_object_version == 2:
            target = target._replace(features=target.features | {CODE_OBJECT_V2.name})
        self.set_target(target.configured(context.options.wave or previous_wave))

    def set_target(self, target: Target) -> None:
        context: AssemblerContext = self.context
        context.load_instruction_set(target)
        self.operand_parser.set_match_table(get_match_table(context.instruction_set))
        for name, function in context.instruction_set.functions.items():
            self.expression_parser.functions[name] = wrap_function(name, function)
        is_hsa: bool = context.os_abi == OSABI_HSA
        self.register_usage.set_files(
            [
                RegisterFileUsage(file, context.predefine_symbol(file.counter, 0) if file.counter and is_hsa else None)
                for file in self.operand_parser.match_table.numbered_files
            ]
        )
        if not is_hsa or self._has_kernel_counters:
            self.start_kernel_counters(False)

    def start_kernel_counters(self, is_reset: bool) -> None:
        """Count registers in `.kernel.*_count`. If there are AGPRs, the VGPR count is computed when it is read."""
        context: AssemblerContext = self.context
        self._has_kernel_counters = True
        has_agprs: bool = "agpr" in [usage.file.name for usage in self.register_usage.files if usage.file.size]
        usage: RegisterFileUsage
        for usage in self.register_usage.files:
            if usage.file.counter or (has_agprs and usage.file.name == "agpr"):
                name = f".kernel.{usage.file.name}_count"
                if has_agprs and name == _TOTAL_VGPR_COUNT:
                    context.predefine_symbol(name, 0).is_register_counter = True
                    name = _OWN_VGPR_COUNT
                usage.counter = context.predefine_symbol(name, 0)
                usage.counter.is_register_counter = True
                if is_reset:
                    context.assign_symbol(usage.counter, 0, None)

    def count_preceding_registers(self) -> None:
        """Count the registers that precede a counter symbol in its own instruction, as LLVM does while parsing."""
        self.expression_parser.dependency_flags |= DEPENDS_ON_LOCATION
        self.register_usage.update_counters(self.operand_parser.get_preceding_registers())
        if self._has_kernel_counters and self._get_symbol(_OWN_VGPR_COUNT) is not None:
            counts = [self._get_symbol(name).value for name in (_AGPR_COUNT, _OWN_VGPR_COUNT)]
            self._get_symbol(_TOTAL_VGPR_COUNT).value = self.expression_parser.functions.get("totalnumvgprs", max)(
                counts
            )

    def _get_symbol(self, name: str) -> Any:
        return self.context.identifiers.intern_bytes(name.encode()).symbol

    def define_label(self, name: Identifier) -> AsmSymbol:
        """Define `name` at the current offset. A label may start a function, or a kernel with another wave size."""
        symbol: AsmSymbol = self.context.define_symbol(name)
        symbol.section, symbol.value = self.streamer.section, self.streamer.section.size
        if symbol.kind or symbol.binding > 0 or symbol.value % 256 == 0:
            self.register_usage.start_region()
        if self.context.kernel_wave_sizes and name.text in self.context.kernel_wave_sizes:
            self.set_target(self.context.get_target().configured(self.context.kernel_wave_sizes[name.text]))
        return symbol

    def parse_size_expression(self) -> i64:
        """Parse an expression that determines a byte count. For a forward reference, use the previous pass's value."""
        self.lexer.peek_char()
        start: i64 = self.lexer.position
        value: i64 = self.expression_parser.parse_expression()
        expr: Expr | None = self.expression_parser.expr
        return value if expr is None else self.evaluate_size(expr, start)

    def evaluate_size(self, expr: Expr, start: i64) -> i64:
        """Evaluate `expr`, which was just parsed from offset `start`, or add it to `provisional_sizes`."""
        resolved: RelocatableValue | None = self.expression_parser.evaluator.evaluate_relocatable(expr)
        if resolved is not None and resolved.is_absolute():
            return resolved.constant
        previous_sizes = self.context.previous_pass.resolved_sizes
        index: i64 = len(self.provisional_sizes)
        value: i64 = previous_sizes[index] if index < len(previous_sizes) else 0
        self.provisional_sizes.append((value, expr, SourceRange(self.lexer.frame, start, self.lexer.get_token_end())))
        return value
