"""The decoded instructions that `decode` returns. They hold only plain values, so they can be pickled."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from amdgpu_core.checker.sites import CheckedFile
from amdgpu_core.isa.arguments import Argument, Modified, Named, registers_in
from amdgpu_core.isa.operands import Access
from amdgpu_core.isa.registers import Register
from amdgpu_core.mc.instruction import MCInst
from amdgpu_core.objects.code_object import FunctionInfo

_DWORD_SIZE = 4


@dataclass(frozen=True, slots=True)
class RegisterRange:
    """`count` registers from the index `first` of a register `file`, such as `vgpr`, `sgpr` or `vcc`."""

    file: str
    first: int
    count: int
    half: int | None
    """0 or 1 for the low or high 16 bits alone."""
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class DecodedOperand:
    """An operand or a modifier, with the name of its field."""

    name: str
    text: str
    value: int | float | None
    """The value of a numeric operand, without its input modifiers."""
    registers: tuple[RegisterRange, ...]


@dataclass(frozen=True, slots=True)
class DecodedInstruction:
    """An instruction. A dword that does not decode has the `mnemonic` `.long`."""

    function: str
    """The enclosing kernel or function, or else the section."""
    offset: int
    """In bytes, from the first instruction of `function`."""
    code: bytes
    text: str
    mnemonic: str
    """Without an encoding suffix."""
    encoding: str = ""
    operands: tuple[DecodedOperand, ...] = ()
    """Those that `text` shows."""
    reads: tuple[RegisterRange, ...] = ()
    writes: tuple[RegisterRange, ...] = ()
    """The explicit and then the implicit registers."""
    branch_target: int | None = None
    """The `offset` at which a relative branch or call continues."""

    def __str__(self) -> str:
        return self.text


def decode_function(file: CheckedFile, function: FunctionInfo) -> Iterator[DecodedInstruction]:
    cache, content, offset = file.get_cache(function.wave_size), file.image.content, function.start
    implicit_registers, decoded_fields = cache.model.unit_map.implicit_registers, {}
    while offset < function.end:
        position = offset - function.start
        if (decoded := cache.decoder.decode_instruction(content, offset, function.end)) is None:
            code = content[offset : min(offset + _DWORD_SIZE, function.end)]
            mnemonic = ".long" if len(code) == _DWORD_SIZE else ".byte"
            values = f"0x{code[::-1].hex()}" if len(code) == _DWORD_SIZE else ", ".join(map(hex, code))
            yield DecodedInstruction(function.name, position, code, f"{mnemonic} {values}", mnemonic)
            offset += len(code)
            continue
        if decoded.code not in decoded_fields:
            shape = decoded.form.shape
            reads, writes = (
                _convert_registers(
                    [*decoded.list_explicit_registers(access), *map(implicit_registers.__getitem__, names)]
                )
                for access, names in ((Access.READ, shape.reads), (Access.WRITE, shape.writes))
            )
            names = decoded.format_text(), decoded.form.mnemonic, decoded.form.format.name
            decoded_fields[decoded.code] = *names, _convert_operands(decoded), reads, writes
        target = None
        if (distance := decoded.get_branch_distance()) is not None:
            destination = file.image.resolve_branch(offset, decoded.size + distance)
            target = None if destination < 0 else destination - function.start
        yield DecodedInstruction(function.name, position, decoded.code, *decoded_fields[decoded.code], target)
        offset += decoded.size


def _convert_registers(registers: Iterable[Register]) -> tuple[RegisterRange, ...]:
    return tuple(
        RegisterRange(item.file.name, item.first, item.width, item.half, str(item)) for item in dict.fromkeys(registers)
    )


def _convert_operands(decoded: MCInst) -> tuple[DecodedOperand, ...]:
    fields = zip(decoded.form.all_operands, decoded.get_operand_texts(), decoded.arguments(), strict=True)
    return tuple(
        DecodedOperand(operand.name, text, _get_number(argument), _convert_registers(registers_in(argument)))
        for operand, text, argument in fields
        if text
    )


def _get_number(argument: Argument | None) -> int | float | None:
    if isinstance(argument, Modified | Named):
        return _get_number(argument.value)
    return argument if isinstance(argument, int | float) else None
