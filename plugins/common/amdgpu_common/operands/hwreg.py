"""The operand of s_getreg and s_setreg."""

from collections.abc import Mapping

from amdgpu_common.operands.immediates import SIMM16, SymbolicImmediate, find_name, resolve_name
from amdgpu_core.plugin import Argument, Call, Encoding, Items, Named, Rejected, as_integer, bits


class HardwareRegister(SymbolicImmediate):
    """A bit field of a hardware register: `hwreg(ID)`, `hwreg(ID, offset, size)` or `{id: n, offset: n, size: n}`."""

    _ID, _OFFSET, _SIZE_MINUS_ONE = bits(5, 0), bits(10, 6), bits(15, 11)
    _FULL_EXTENT = (0, 32)

    def __init__(self, names: Mapping[str, int]) -> None:
        super().__init__("hwreg", SIMM16)
        self.names = names

    def encode(self, argument: Argument) -> Encoding:
        if not isinstance(argument, Items) or not argument.braces:
            return super().encode(argument)
        defaults: dict[str, Argument] = {"id": 0, "offset": 0, "size": 32}
        values = {
            part.name: part.value for part in argument.values if isinstance(part, Named) and part.name in defaults
        }
        if len(values) != len(argument.values):
            raise Rejected("a hardware register has an id, an offset and a size, each given at most once")
        return Encoding(self.pack_arguments(*(as_integer(value, name) for name, value in (defaults | values).items())))

    def pack_arguments(self, *values: Argument) -> int:
        if len(values) not in (1, 3):
            raise Rejected("hwreg takes a register alone, or with an offset and a size in bits")
        offset, size = [as_integer(value, "hwreg") for value in values[1:]] or self._FULL_EXTENT
        if not 1 <= size <= 32:
            raise Rejected(f"the size of a hwreg field is 1 to 32 bits, not {size}")
        register = self._ID.place(resolve_name(values[0], self.names, "hardware register"), "hardware register")
        return register | self._OFFSET.place(offset, "bit offset") | self._SIZE_MINUS_ONE.place(size - 1)

    def decode(self, instruction: int, literal: int) -> Argument | None:
        register = find_name(self._ID.extract(instruction), self.names)
        extent = (self._OFFSET.extract(instruction), self._SIZE_MINUS_ONE.extract(instruction) + 1)
        return Call(self.name, (register,) if extent == self._FULL_EXTENT else (register, *extent))
