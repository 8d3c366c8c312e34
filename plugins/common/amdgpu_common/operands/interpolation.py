"""The operand class of pixel shader attributes."""

from amdgpu_core.plugin import Argument, Encoding, Field, Operand, Rejected, Word

_CHANNELS = ("x", "y", "z", "w")
_MAX_ATTRIBUTE_INDEX = 32


class Attribute(Operand):
    """An attribute and one of its channels, as in `attr3.y`."""

    name = "attr"
    takes_words = True

    def __init__(self, index_field: Field, channel_field: Field) -> None:
        self.index_field, self.channel_field = index_field, channel_field
        self.mask = index_field.mask | channel_field.mask

    def encode(self, argument: Argument) -> Encoding:
        name, _, channel = str(argument).partition(".")
        digits = name.removeprefix("attr")
        if digits == name or not digits.isdecimal():
            raise Rejected(f"expected {self.describe()}, not {argument}")
        if channel not in _CHANNELS:
            raise Rejected(f"{argument} names no channel", "end it with .x, .y, .z or .w")
        index = float(digits)  # int() raises ValueError for thousands of digits
        if index > _MAX_ATTRIBUTE_INDEX:
            raise Rejected(f"there is no attribute {name}", f"the last one is attr{_MAX_ATTRIBUTE_INDEX}")
        return Encoding(self.index_field.place(int(index)) | self.channel_field.place(_CHANNELS.index(channel)))

    def decode(self, instruction: int, literal: int) -> Argument | None:
        channel = _CHANNELS[self.channel_field.extract(instruction)]
        argument = Word(f"attr{self.index_field.extract(instruction)}.{channel}")
        self.encode(argument)
        return argument

    def describe(self) -> str:
        return "an attribute and its channel, such as attr0.x"
