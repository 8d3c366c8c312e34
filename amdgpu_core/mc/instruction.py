"""The instruction value, which the Decoder creates from bytes and the Encoder from arguments."""

from typing import Any, final

from amdgpu_core.diagnostics import Rejected, nearest
from amdgpu_core.isa.arguments import Argument, registers_in
from amdgpu_core.isa.forms import Form
from amdgpu_core.isa.instruction_set import InstructionSet
from amdgpu_core.isa.operands import Access
from amdgpu_core.isa.registers import Register
from amdgpu_core.mc.operand_decoder import DecodedOperand
from amdgpu_core.support.native import i64


@final
class MCInst:
    """A form with a value for each operand. It is immutable, and implements the `Decoding` protocol.

    The arguments are always those that `code` decodes to, so they may differ from the equivalent ones that it was built
    from: `1.0` replaces `0x3f800000`, for example.
    """

    instruction_set: InstructionSet
    form: Form
    operands: list[DecodedOperand]
    """One for each of `form.all_operands`."""
    code: bytes
    size: i64
    """In bytes. Both `code` and `size` include the literal."""
    literal_size: i64

    def __init__(
        self,
        instruction_set: InstructionSet,
        form: Form,
        operands: list[DecodedOperand],
        code: bytes,
        literal_size: i64,
    ) -> None:
        self.instruction_set, self.form, self.operands = instruction_set, form, operands
        self.code, self.size, self.literal_size = code, len(code), literal_size

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MCInst) and self.form is other.form and self.code == other.code

    def __hash__(self) -> int:
        return hash(self.code)

    def __repr__(self) -> str:
        return f"<MCInst {self.format_text()}>"

    @property
    def bits(self) -> int:
        """The encoding without the literal."""
        return int.from_bytes(self.code[: self.size - self.literal_size], "little")

    @property
    def literal(self) -> int:
        return int.from_bytes(self.code[self.size - self.literal_size :], "little")

    # Operands

    def arguments(self) -> list[Any]:
        """Return one argument for each of `form.all_operands`. It is None for an operand that is not printed."""
        return [operand.argument for operand in self.operands]

    def get_operand_index(self, name: str) -> i64:
        """Return the index of the operand `name` in `form.all_operands`. Raise Rejected if there is none."""
        names = [operand.name for operand in self.form.all_operands]
        if name not in names:
            hint = nearest(name, names) or (f"it has {', '.join(names)}" if names else "")
            raise Rejected(f"{self.form.name} has no operand {name}", hint, code="operand")
        return names.index(name)

    def get_argument(self, name: str) -> Argument | None:
        argument: Argument | None = self.operands[self.get_operand_index(name)].argument
        return argument

    def get_branch_distance(self) -> int | None:
        """Return the signed distance in bytes from the instruction's end to its branch target, if it has one."""
        for index, operand in enumerate(self.form.shape.operands):
            if operand.relative:
                return decode_branch_distance(self.operands[index].argument, operand.mask.bit_count())
        return None

    # Registers. With Access.UPDATE, each list has the registers that are read or written.

    def list_explicit_registers(self, access: Access) -> list[Register]:
        registers = []
        for index, operand in enumerate(self.form.all_operands):
            if int(operand.access) & int(access):  # an IntFlag operation is far slower
                registers += registers_in(self.operands[index].argument)
        return registers

    def list_implicit_registers(self, access: Access) -> list[Register]:
        names = [] if access is Access.WRITE else list(self.form.shape.reads)
        names += () if access is Access.READ else self.form.shape.writes
        return [self.instruction_set.implicit_registers[name] for name in names]

    # Printing

    def get_operand_texts(self) -> list[str]:
        """Return one text for each of `form.all_operands`, as `Form.join` takes them."""
        return [operand.text or "" for operand in self.operands]

    def format_text(self) -> str:
        return str(self.form.join(self.get_operand_texts()) + self.form.format_changed_bits(self.bits))


def decode_branch_distance(field_value: i64, field_width: i64) -> i64:
    """Convert the value of a relative operand, which counts dwords in two's complement, to bytes."""
    sign_bit: i64 = 1
    sign_bit <<= field_width - 1
    return 4 * ((field_value + sign_bit & 2 * sign_bit - 1) - sign_bit)
