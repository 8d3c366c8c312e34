"""Builds, modifies and encodes instructions without source text.

The arguments are interned and passed to the assembler's own matcher, so the same rules apply, with the same errors.
"""

from collections.abc import Iterable
from typing import Any

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.arguments import Argument, Named, Word
from amdgpu_core.isa.forms import Form
from amdgpu_core.isa.instruction_set import InstructionSet
from amdgpu_core.isa.operands import Operand
from amdgpu_core.isa.registers import Register
from amdgpu_core.mc.argument_interning import intern_argument, intern_checked_integer
from amdgpu_core.mc.instruction import MCInst
from amdgpu_core.mc.match_table import MatchEntry, extract_word, get_match_table
from amdgpu_core.mc.matcher import MATCH_SUCCESS, Matcher
from amdgpu_core.mc.operand_decoder import decode_operand
from amdgpu_core.mc.operand_interner import TAG_MASK, TAG_PENDING
from amdgpu_core.mc.parsed_operand import ParsedOperand, ParsedOperandList
lazy from amdgpu_core.mc.match_errors import NearMiss, diagnose_unknown_mnemonic

_WORD_MASK = (1 << 64) - 1


class Encoder:
    """For one instruction set. Not thread-safe. Each method raises Rejected where the assembler reports an error.

    There are no fixups here, so every argument must have a value; a branch target is a distance in dwords.
    """

    def __init__(self, instruction_set: InstructionSet) -> None:
        self.instruction_set = instruction_set
        self._operands = ParsedOperandList()
        self._resolver = _ArgumentResolver(self._operands)
        self._matcher = Matcher(self._operands, self._resolver)

    def build_instruction(self, mnemonic: str, *arguments: Argument | None) -> MCInst:
        """Select a form as the assembler does for the text `mnemonic arguments...`.

        A modifier is a Word or a Named, and None is skipped. A pair has the mnemonic `first :: second`, and the
        argument `Word("::")` between the operands of its components.
        """
        self._resolver.load_arguments(self.instruction_set, arguments)
        return self._create_instruction(self._match_mnemonic(mnemonic))

    def replace_arguments(self, instruction: MCInst, /, **changes: Argument | None) -> MCInst:
        """Return `instruction` with new arguments for the named operands. None removes a modifier.

        The encoding stays within the forms of `instruction.form.name`, which includes any suffix.
        """
        form, arguments = instruction.form, instruction.arguments()
        for name, argument in changes.items():
            index = instruction.get_operand_index(name)
            _validate_replacement(form.all_operands[index], argument, is_modifier=index >= len(form.shape.operands))
            arguments[index] = argument
        return self._create_instruction(self._match_form(instruction, arguments))

    def encode_instruction(self, instruction: MCInst) -> bytes:
        """Encode the arguments of `instruction` again. This checks the rules, which the decoder does not."""
        self._match_form(instruction, instruction.arguments())
        return self._get_code()

    def _match_form(self, instruction: MCInst, arguments: Iterable[Argument | None]) -> Form:
        """Try the form of `instruction` first, since its name alone may select another encoding.

        That form keeps the unowned bits of `instruction`.
        """
        if instruction.instruction_set is not self.instruction_set:
            source, target = instruction.instruction_set.target, self.instruction_set.target
            raise ValueError(
                f"{instruction!r} is for {source.id}, wave{source.wave_size}, "
                f"but the encoder is for {target.id}, wave{target.wave_size}"
            )
        self._resolver.load_arguments(self.instruction_set, arguments)
        form = instruction.form
        entry = MatchEntry(form, self._operands.match_table.get_operand_list(form.shape), None)
        if self._matcher.match_form(entry) != MATCH_SUCCESS:
            return self._match_mnemonic(form.name)
        changed_bits = form.get_changed_bits(instruction.bits)
        self._matcher.bits0 ^= extract_word(changed_bits, 0)
        self._matcher.bits1 ^= extract_word(changed_bits, 1)
        return form

    def _match_mnemonic(self, mnemonic: str) -> Form:
        first_entry = self._operands.match_table.get_first_entry(mnemonic)
        if first_entry is None:
            raise diagnose_unknown_mnemonic(self.instruction_set, mnemonic)
        entry = self._matcher.match_instruction(first_entry)
        if entry is None:
            raise NearMiss(self._matcher, first_entry.list_entries(), self._resolver.format_operand).build_error()
        form: Form = entry.form
        return form

    def _get_code(self) -> bytes:
        """Return the bytes of the most recent match."""
        matcher = self._matcher
        for parsed in self._operands.get_operands():
            if parsed.lookup_key & TAG_MASK == TAG_PENDING:
                message = f"the argument {self._resolver.format_operand(parsed)} has no value"
                raise Rejected(message, "pass an integer in place of the symbol", code="undefined")
        words = (matcher.bits0, matcher.bits1, matcher.bits2)
        return _pack_words(words, matcher.size) + _pack_words([matcher.literal], matcher.literal_size)

    def _create_instruction(self, form: Form) -> MCInst:
        code, size = self._get_code(), self._matcher.size
        bits, literal = int.from_bytes(code[:size], "little"), int.from_bytes(code[size:], "little")
        operands = [decode_operand(operand, bits, literal, operand.literal_size(bits)) for operand in form.all_operands]
        return MCInst(self.instruction_set, form, operands, code, len(code) - size)


class _ArgumentResolver:
    """Fills a ParsedOperandList from arguments, as the operand parser does from text. It is an OperandResolver."""

    def __init__(self, operands: ParsedOperandList) -> None:
        self._operands = operands
        self._arguments: list[Argument] = []

    def load_arguments(self, instruction_set: InstructionSet, arguments: Iterable[Argument | None]) -> None:
        self._arguments = [argument for argument in arguments if argument is not None]
        count, max_count = len(self._arguments), len(self._operands.items)
        if count > max_count:
            raise Rejected(f"an instruction has at most {max_count} operands, not {count}", code="operand")
        self._operands.set_match_table(get_match_table(instruction_set))
        self._operands.count = count
        for index, argument in enumerate(self._arguments):
            parsed = self._operands.items[index]
            parsed.start, parsed.end = index, index + 1  # the source is the list of arguments
            self._fill_operand(parsed, argument)

    def _fill_operand(self, parsed: ParsedOperand, argument: Argument) -> None:
        interner = self._operands.interner
        parsed.modifier_key = interner.intern_word(argument.name) if isinstance(argument, Named) else 0
        value = argument.value if isinstance(argument, Named) else argument
        parsed.is_register, parsed.identifier = isinstance(value, Register), None
        if isinstance(value, Word):
            parsed.identifier, parsed.word_key = value, interner.intern_word(value.text)
            parsed.key = TAG_PENDING if value.value is None else intern_checked_integer(interner, value.value)
        else:
            parsed.key = intern_argument(interner, value)

    def format_operand(self, parsed: ParsedOperand) -> str:
        return str(self._arguments[parsed.start])

    def intern_identifier(self, parsed: ParsedOperand) -> None:
        parsed.identifier = self._arguments[parsed.start]
        parsed.word_key = self._operands.interner.intern_word(self.format_operand(parsed))

    def evaluate_expr(self, expr: Any) -> int | None:
        return None


def _validate_replacement(operand: Operand, argument: Argument | None, *, is_modifier: bool) -> None:
    """Raise Rejected if the matcher would assign `argument` to an operand other than `operand`."""
    if not is_modifier:
        if argument is None or isinstance(argument, Named):
            raise Rejected(f"{operand.name} takes {operand.describe()}, not {argument}", code="operand")
    elif argument is not None:
        keyword = argument.name if isinstance(argument, Named) else argument.text if isinstance(argument, Word) else ""
        if keyword not in operand.keywords:
            hint = f"pass a Word or a Named with the name {' or '.join(operand.keywords)}"
            raise Rejected(f"{argument} is not an argument for the modifier {operand.name}", hint, code="operand")


def _pack_words(words: Iterable[int], size: int) -> bytes:
    return b"".join((word & _WORD_MASK).to_bytes(8, "little") for word in words)[:size]
