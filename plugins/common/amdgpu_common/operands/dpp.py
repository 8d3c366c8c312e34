"""The modifiers of DPP (data-parallel primitives), and the declaration of a target's DPP support."""

from amdgpu_core.plugin import (
    Argument,
    Caution,
    Encoding,
    Field,
    Items,
    Lossy,
    Named,
    Operand,
    Record,
    Rejected,
    Word,
    as_integer,
)

type DppControlRow = tuple[int, str, range | tuple[int, ...]]
"""The first `dpp_ctrl` code, the keyword, and the keyword's values in code order (empty if it takes no value)."""

QUAD_PERM_CODES = range(0x100)
"""The values in the row of `quad_perm`, which is written as a list of four lanes."""


class DppFeatures(Record):
    """The DPP support of one target."""

    controls: tuple[DppControlRow, ...]
    has_fetch_inactive: bool = True
    """Whether DPP16 has the `fi` modifier."""
    control_for_64_bits: str = ""
    """The only control that instructions with 64-bit operands can use. If it is empty, they have no DPP form."""
    accepts_64_bit_destination: bool = False
    """Whether an instruction whose only 64-bit operand is the destination is accepted with every control."""
    has_scalar_src1: bool = False
    """Whether src1 of VOP3 with DPP accepts SGPRs and inline constants."""


class BooleanOption(Operand):
    """The modifier `name:0` or `name:1`. `codes` holds their field values, and `default_code` applies without it."""

    def __init__(self, name: str, field: Field, codes: tuple[int, int] = (0, 1), default_code: int = 0) -> None:
        self.name, self.field, self.mask, self.keywords = name, field, field.mask, (name,)
        self.bits_by_value = [field.place(code) for code in codes]
        self.default = field.place(default_code)

    def encode(self, argument: Argument) -> Encoding:
        if not isinstance(argument, Named):
            raise Rejected(f"expected {self.describe()}")
        if (value := as_integer(argument.value, self.name)) not in (0, 1):
            raise Lossy(f"expected {self.describe()}")
        return Encoding(self.bits_by_value[value])

    def decode(self, instruction: int, literal: int) -> Argument | None:
        if instruction & self.mask not in (self.default, self.bits_by_value[1]):
            raise Rejected(f"{self.name} code {self.field.extract(instruction)} is reserved")
        return None if instruction & self.mask == self.default else Named(self.name, 1)

    def describe(self) -> str:
        return f"{self.name}:0 or {self.name}:1"


def apply_legacy_bound_ctrl(operand: Operand) -> Operand | None:
    """An `amdgpu_operands` function for the targets on which `bound_ctrl:0` sets the bit, as `bound_ctrl:1` does."""
    if operand.name == "bound_ctrl" and isinstance(operand, BooleanOption):
        return BooleanOption(operand.name, operand.field, (1, 1))
    return None


class LanePermutation(Operand):
    """A list with the source lane for each of the `lane_count` lanes of a group."""

    def __init__(self, name: str, field: Field, lane_count: int) -> None:
        self.name, self.field, self.mask, self.lane_count = name, field, field.mask, lane_count
        self.shifts = range(0, field.width, field.width // lane_count)

    def encode(self, argument: Argument) -> Encoding:
        lanes = [as_integer(lane, self.name) for lane in argument.values] if isinstance(argument, Items) else []
        if len(lanes) != self.lane_count or not all(0 <= lane < self.lane_count for lane in lanes):
            raise Rejected(f"{self.name} takes {self.describe()}")
        return Encoding(self.field.place(sum(lane << shift for lane, shift in zip(lanes, self.shifts, strict=True))))

    def decode(self, instruction: int, literal: int) -> Argument | None:
        value = self.field.extract(instruction)
        return Items(tuple((value >> shift) % self.lane_count for shift in self.shifts))

    def describe(self) -> str:
        return f"a list of {self.lane_count} lanes, each from 0 to {self.lane_count - 1}"


class DppControl(Operand):
    """The lane pattern of DPP16: any of `controls`, or only `required_keyword` if that is given."""

    name = "dpp_ctrl"
    default = None

    def __init__(
        self,
        field: Field,
        controls: tuple[DppControlRow, ...],
        required_keyword: str = "",
        caution: Caution | None = None,
    ) -> None:
        self.field, self.mask, self.controls = field, field.mask, controls
        self.required_keyword, self.caution = required_keyword, caution
        self.keywords = tuple([keyword for _, keyword, _ in controls])
        self.quad_perm = LanePermutation("quad_perm", field[:8], 4)

    def encode(self, argument: Argument) -> Encoding:
        assert isinstance(argument, Named | Word)
        return Encoding(self._encode_control(argument[0], argument), caution=self.caution)

    def _encode_control(self, keyword: str, argument: Named | Word) -> int:
        if self.required_keyword and keyword != self.required_keyword:
            hint = f"it supports only {self.required_keyword}"
            raise Rejected(f"DPP on 64-bit operands cannot use {keyword}", hint)
        if keyword == self.quad_perm.name:
            return self.quad_perm.encode(argument.value if isinstance(argument, Named) else argument).bits
        first_code, _, values = self.controls[self.keywords.index(keyword)]
        if not values:
            if isinstance(argument, Named):
                raise Rejected(f"{keyword} takes no value")
            return self.field.place(first_code)
        if not isinstance(argument, Named) or (value := as_integer(argument.value, keyword)) not in values:
            expected = f"from {values[0]} to {values[-1]}" if len(values) > 2 else "of " + " or ".join(map(str, values))
            raise Rejected(f"{keyword} takes a value {expected}")
        return self.field.place(first_code + values.index(value))

    def decode(self, instruction: int, literal: int) -> Argument | None:
        code = self.field.extract(instruction)
        for first_code, keyword, values in self.controls:
            if self.required_keyword in ("", keyword) and first_code <= code < first_code + max(len(values), 1):
                if keyword == self.quad_perm.name and (lanes := self.quad_perm.decode(instruction, literal)):
                    return Named(keyword, lanes)
                return Named(keyword, values[code - first_code]) if values else Word(keyword)
        raise Rejected(f"DPP control {code:#x} is reserved")

    def describe(self) -> str:
        return f"a DPP control: {self.required_keyword or ', '.join(self.keywords)}"
