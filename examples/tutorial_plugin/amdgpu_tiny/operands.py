"""The register file and its operand class."""

from amdgpu_core.plugin import Access, Encoding, Operand, Register, RegisterFile, Rejected

GENERAL = RegisterFile("general", 64, prefixes=("r",))


class GeneralRegister(Operand):
    def __init__(self, name, field, access=Access.READ):
        self.name, self.field, self.mask, self.access = name, field, field.mask, access

    def encode(self, argument):
        if not isinstance(argument, Register) or argument.width != 1:
            raise Rejected(f"{self.name} takes {self.describe()}, not {argument}")
        return Encoding(self.field.place(argument.first, "register"))

    def decode(self, instruction, literal):
        return Register(GENERAL, self.field.extract(instruction))

    def describe(self):
        return "one of r0 to r63"
