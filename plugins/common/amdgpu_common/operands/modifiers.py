"""Modifier classes that both ALU and memory instructions use."""

from amdgpu_core.plugin import Argument, Choice, Encoding, Field, Flag, Rejected, Word, as_integer


class ClearedFlag(Flag):
    """A flag that only other forms of the instruction support. Setting it raises `error_type` with `message`."""

    def __init__(self, name: str, message: str, hint: str = "", error_type: type[Rejected] = Rejected) -> None:
        super().__init__(name, Field())
        self.message, self.hint, self.error_type = message, hint, error_type

    def encode(self, argument: Argument) -> Encoding:
        if isinstance(argument, Word) and argument.text == self.name:
            raise self.error_type(self.message, self.hint)
        return super().encode(argument)


class NumberedChoice(Choice):
    """One of several keywords, or its numeric value."""

    def encode(self, argument: Argument) -> Encoding:
        if isinstance(argument, Word) and (argument.text in self.values or argument.value is None):
            return super().encode(argument)
        value = as_integer(argument, self.name)
        bits = self.field.place(value, self.name)
        if value not in self.values.values():
            raise Rejected(f"{argument} is not a valid {self.name}", f"it is {self.describe()}")
        return Encoding(bits)
