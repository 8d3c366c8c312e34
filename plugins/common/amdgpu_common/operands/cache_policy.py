"""The cache policy modifiers of memory instructions.

On an atomic, one of these bits selects whether it returns the old value, so it must agree with the operands.
"""

import enum

from amdgpu_core.plugin import Flag, Format, Lossy, Operand
lazy from amdgpu_common.operands.modifiers import ClearedFlag

NO_DESTINATION_MESSAGE = "{} returns the old value, but the instruction has no destination for it"
NO_DESTINATION_HINT = "name a destination as the first operand, or omit {}"


class MemoryOperation(enum.Enum):
    LOAD = enum.auto()
    SCALAR_LOAD = enum.auto()
    STORE = enum.auto()
    ATOMIC = enum.auto()
    """An atomic that discards the old value."""
    RETURNING_ATOMIC = enum.auto()


class CachePolicy:
    """Single-bit modifiers, in print order. A format gets those that it has a field for.

    The first one that a format has makes an atomic return the old value.
    """

    def __init__(self, *flag_names: str) -> None:
        self.flag_names = flag_names

    def create_modifiers(self, layout: Format, operation: MemoryOperation, missing_flag: str = "") -> list[Operand]:
        """`missing_flag` is a flag that the format has and the instruction does not."""
        names = [name for name in self.flag_names if name in layout.fields and name != missing_flag]
        flags: list[Operand] = [Flag(name, layout.fields[name]) for name in names]
        if operation is MemoryOperation.ATOMIC:
            name = names[0]
            flags[0] = ClearedFlag(name, NO_DESTINATION_MESSAGE.format(name), NO_DESTINATION_HINT.format(name))
        elif operation is MemoryOperation.RETURNING_ATOMIC:
            flags[0] = Flag(names[0], layout.fields[names[0]], required=True)
        if missing_flag in layout.fields:
            flags.append(ClearedFlag(missing_flag, f"this instruction has no {missing_flag} bit", "remove it", Lossy))
        return flags
