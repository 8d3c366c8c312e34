"""The text of `amdgpu explain` and of hovers: an encoding as labelled bit fields, or a mnemonic's forms."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from amdgpu_core.api import assemble
from amdgpu_core.diagnostics import Diagnostic, Rejected, nearest
from amdgpu_core.isa.arguments import PAIR_MARK
from amdgpu_core.isa.forms import Form
from amdgpu_core.isa.instruction_set import InstructionSet
from amdgpu_core.isa.targets import Target
from amdgpu_core.mc.decoder import Decoder
from amdgpu_core.mc.instruction import MCInst
from amdgpu_core.mc.match_errors import diagnose_unknown_mnemonic, format_supporting_targets
from amdgpu_core.registry.manager import get_registry

_HEX_PATTERN = re.compile(r"[\s,\[\]]*(?:(?:0x)?(?:[0-9a-f]{2})++(?:[\s,\[\]]+|$))+", re.IGNORECASE)
_MNEMONIC_PATTERN = re.compile(r"\w[\w.]*", re.ASCII)
_BITS_PER_ROW = 32


def explain_instruction(
    text: str, target: Target | None, wave: int | None, report_warnings: Callable[[Iterable[Diagnostic]], None]
) -> str:
    """Describe `text`, which is hex, a mnemonic or an instruction. Raise Rejected or AssemblyError."""
    text = text.strip()
    is_hex, is_mnemonic = _HEX_PATTERN.fullmatch(text), _MNEMONIC_PATTERN.fullmatch(text)
    if target is None:
        if is_hex or not is_mnemonic:
            raise Rejected("encoding or decoding an instruction requires a target", "pass --target", code="target")
        return describe_mnemonic(text.lower(), _find_newest_instruction_set(text.lower(), wave))
    instruction_set = get_registry().get_instruction_set(target.configured(wave))
    if is_hex:
        return format_encodings(_parse_hex(text), instruction_set)
    description = describe_mnemonic(text.lower(), instruction_set) if is_mnemonic else ""
    if is_mnemonic and all(form.shape.operands for form in find_forms(text.lower(), instruction_set)):
        return description
    program = assemble(text, target.id, name="<instruction>", wave=wave)
    report_warnings(program.diagnostics)
    if not program.code:
        raise Rejected(f"{text!r} contains no instruction", "pass an instruction, its bytes in hex, or a mnemonic")
    return "\n".join(filter(None, [description, format_encodings(program.code, instruction_set)]))


def _parse_hex(text: str) -> bytes:
    """Parse bytes in file order. Groups of 8 digits are dwords if there are several, or if they start with 0x."""
    groups = re.findall(r"(?:0x)?([0-9a-f]+)", text.lower())
    are_dwords = all(len(group) == 8 for group in groups) and (len(groups) > 1 or "0x" in text.lower())
    return b"".join(bytes.fromhex(group)[:: -1 if are_dwords else 1] for group in groups)


# Encodings


def format_encodings(code: bytes, instruction_set: InstructionSet) -> str:
    decoder, offset = Decoder(instruction_set), 0
    texts: list[str] = []
    while offset < len(code):
        instruction = decoder.decode_instruction(code, offset)
        if instruction is None:
            message = f"invalid instruction encoding for {instruction_set.target.name}: {code[offset:][:8].hex(' ')}"
            raise Rejected(message, "write bytes in file order, or each dword with the prefix 0x")
        texts.append("".join(f"{line}\n" for line in _format_encoding(instruction)))
        offset += instruction.size
    return "\n".join(texts)


def _format_encoding(instruction: MCInst) -> Iterator[str]:
    form, bits = instruction.form, int.from_bytes(instruction.code, "little")
    yield instruction.format_text()
    yield f"{form.format.name}, {instruction.size} bytes: {instruction.code.hex(' ')}"
    field_names = [_get_field_name(instruction, position) for position in range(8 * instruction.size)]
    for low_bit in range(0, len(field_names), _BITS_PER_ROW):
        columns = []
        for name, group in groupby(reversed(range(low_bit, low_bit + _BITS_PER_ROW)), key=field_names.__getitem__):
            positions = list(group)
            digits = "".join(str(bits >> position & 1) for position in positions)
            columns.append((_format_bit_range(positions[0], positions[-1]), digits, name))
        yield ""
        for row in range(3):
            yield "| " + " | ".join(column[row].center(max(map(len, column))) for column in columns) + " |"
    yield ""
    yield f"  {'opcode':<12} {form.opcode:#x}"
    for operand, text in zip(form.all_operands, instruction.get_operand_texts(), strict=True):
        if text and text != PAIR_MARK:
            fields = [*dict.fromkeys(name for position, name in enumerate(field_names) if operand.mask >> position & 1)]
            fields += ["literal"] if operand.literal_size(instruction.bits) else []
            suffix = "" if fields in ([], [operand.name]) else f"  (in {', '.join(fields)})"
            yield f"  {operand.name:<12} {text}{suffix}"


def _format_bit_range(high: int, low: int) -> str:
    return f"{high}:{low}" if high > low else str(high)


def _get_field_name(instruction: MCInst, position: int) -> str:
    instruction_format = instruction.form.format
    if position >= 8 * (instruction.size - instruction.literal_size):
        return "literal"
    if instruction_format.mask >> position & 1:
        return "format"
    masks = [(name, field.mask) for name, field in instruction_format.fields.items()]
    masks += [(operand.name, operand.mask) for operand in instruction.form.all_operands]
    return next((name for name, mask in masks if mask >> position & 1), "-")


# Mnemonics


def find_forms(mnemonic: str, instruction_set: InstructionSet) -> list[Form]:
    """Return the forms of `mnemonic`. If it occurs only in pairs, return those of one such pair."""
    if forms := instruction_set.find_forms(mnemonic):
        return forms
    for table in instruction_set.pair_tables:
        firsts, seconds = (
            [row[1] for row in instruction_set.filter_supported_rows(rows)] for rows in (table.firsts, table.seconds)
        )
        pairs = [(mnemonic, second) for second in (mnemonic, *seconds) if mnemonic in firsts]
        pairs += [(first, mnemonic) for first in firsts if mnemonic in seconds]
        for pair in pairs:
            if forms := instruction_set.find_forms(f" {PAIR_MARK} ".join(pair)):
                return forms
    return []


def _find_newest_instruction_set(mnemonic: str, wave: int | None) -> InstructionSet:
    all_mnemonics: set[str] = set()
    for target in reversed(get_registry().list_targets()):
        if target.generic_version or wave not in (None, *target.wave_sizes):
            continue
        instruction_set = get_registry().get_instruction_set(target.configured(wave))
        if find_forms(mnemonic, instruction_set):
            return instruction_set
        all_mnemonics |= instruction_set.list_mnemonics()
    message = f"no installed target has an instruction {mnemonic}{f' in wave{wave}' if wave else ''}"
    raise Rejected(message, "" if mnemonic in all_mnemonics else nearest(mnemonic, all_mnemonics), code="mnemonic")


def list_operand_labels(form: Form) -> list[str]:
    """Return the name of each of `form.all_operands`, in brackets if it is optional."""
    operands, modifiers = form.shape.operands, form.shape.modifiers
    names = [PAIR_MARK if operand.describe() == PAIR_MARK else operand.name for operand in operands]
    return names + [operand.name if operand.default is None else f"[{operand.name}]" for operand in modifiers]


def describe_mnemonic(mnemonic: str, instruction_set: InstructionSet) -> str:
    if not (forms := find_forms(mnemonic, instruction_set)):
        raise diagnose_unknown_mnemonic(instruction_set, mnemonic)
    lines = [f"{mnemonic} on {instruction_set.target.name}, wave{instruction_set.target.wave_size}"]
    for form in forms:
        lines += "", form.join(list_operand_labels(form))
        lines.append(f"  {form.format.name}, opcode {form.opcode:#x}, {form.format.size} bytes")
        for operand in form.all_operands:
            if operand.describe() not in (operand.name, PAIR_MARK):
                lines.append(f"  {operand.name:<12} {operand.describe()}")
        implicit_registers = {"reads": form.shape.reads, "writes": form.shape.writes}
        lines += [
            f"  also {verb} {', '.join(registers)}" for verb, registers in implicit_registers.items() if registers
        ]
    return "\n".join([*lines, "", format_supporting_targets(lambda other: find_forms(mnemonic, other)), ""])
