"""The lane patterns of `ds_swizzle_b32`, written `swizzle(MODE, ...)`."""

from collections.abc import Sequence

from amdgpu_core.plugin import (
    Argument,
    Call,
    Encoding,
    Field,
    Integer,
    Quoted,
    Rejected,
    Word,
    as_integer,
    nearest,
)

_LANES = range(32)
_GROUP_SIZES = (2, 4, 8, 16, 32)
_QUAD_PERMUTE, _ROTATE, _FFT = 0x8000, 0xC000, 0xE000
_MASK_BITS = {"0": (0, 0, 0), "1": (0, 1, 0), "p": (1, 0, 0), "i": (1, 0, 1)}
"""For each letter of a BITMASK_PERM string, its bit in the AND, OR and XOR masks."""
_PARAMETERS = {
    "QUAD_PERM": ("lane", "lane", "lane", "lane"),
    "SWAP": ("group size",),
    "REVERSE": ("group size",),
    "BROADCAST": ("group size", "lane"),
    "BITMASK_PERM": ("mask",),
    "FFT": ("mask",),
    "ROTATE": ("direction", "lane count"),
}


def _pack_masks(and_mask: int, or_mask: int, xor_mask: int) -> int:
    return and_mask | or_mask << 5 | xor_mask << 10


def _encode_bitmask(mask: Argument) -> int:
    if not isinstance(mask, Quoted) or len(mask.text) != 5 or not set(mask.text) <= set(_MASK_BITS):
        hint = 'write five of 0, 1, p (preserve) and i (invert) in quotes, such as "01pip"'
        raise Rejected(f"{mask} is not a mask for BITMASK_PERM", hint)
    return sum(_pack_masks(*_MASK_BITS[letter]) << index for index, letter in enumerate(reversed(mask.text)))


def _encode_pattern(mode: str, values: Sequence[Argument]) -> int:
    def get_argument(index: int, valid_values: Sequence[int]) -> int:
        description = f"the {_PARAMETERS[mode][index]} of {mode}"
        if (value := as_integer(values[index], description)) not in valid_values:
            is_range = isinstance(valid_values, range)
            choices = f"0 to {valid_values[-1]}" if is_range else f"one of {', '.join(map(str, valid_values))}"
            raise Rejected(f"{description} cannot be {value}", f"it is {choices}")
        return value

    match mode:
        case "QUAD_PERM":
            return _QUAD_PERMUTE | sum(get_argument(lane, range(4)) << 2 * lane for lane in range(4))
        case "SWAP":
            return _pack_masks(31, 0, get_argument(0, (1, 2, 4, 8, 16)))
        case "REVERSE":
            return _pack_masks(31, 0, get_argument(0, _GROUP_SIZES) - 1)
        case "BROADCAST":
            size = get_argument(0, _GROUP_SIZES)
            return _pack_masks(32 - size, get_argument(1, range(size)), 0)
        case "FFT":
            return _FFT | get_argument(0, _LANES)
        case "ROTATE":
            return _ROTATE | get_argument(0, range(2)) << 10 | get_argument(1, _LANES) << 5
    return _encode_bitmask(values[0])


def _decode_candidates(pattern: int) -> dict[str, tuple[Argument, ...]]:
    """Return the arguments that each mode would need to encode `pattern`, the most specific mode first."""
    and_mask, or_mask, xor_mask = pattern & 31, pattern >> 5 & 31, pattern >> 10 & 31
    letters = {mask_bits: letter for letter, mask_bits in _MASK_BITS.items()}
    bit_triples = [(and_mask >> index & 1, or_mask >> index & 1, xor_mask >> index & 1) for index in range(5)]
    mask = "".join(letters.get(triple, "?") for triple in reversed(bit_triples))
    return {
        "QUAD_PERM": tuple(pattern >> 2 * lane & 3 for lane in range(4)),
        "SWAP": (xor_mask,),
        "REVERSE": (xor_mask + 1,),
        "BROADCAST": (32 - and_mask, or_mask),
        "BITMASK_PERM": (Quoted(mask),),
        "FFT": (and_mask,),
        "ROTATE": (xor_mask & 1, or_mask),
    }


class Swizzle(Integer):
    """A pattern, as a call or as a number. `has_rotate` enables the ROTATE and FFT modes."""

    spans = True

    def __init__(self, field: Field, has_rotate: bool) -> None:
        super().__init__("offset", field)
        self.has_rotate = has_rotate

    def encode(self, argument: Argument) -> Encoding:
        if not isinstance(argument, Call) or argument.name != "swizzle":
            return super().encode(argument)
        mode, values = str(argument.values[0]) if argument.values else "", argument.values[1:]
        if mode not in _PARAMETERS:
            hint = nearest(mode, _PARAMETERS) or f"the modes are {', '.join(_PARAMETERS)}"
            raise Rejected(f"{argument} does not start with a mode", hint)
        if mode in ("FFT", "ROTATE") and not self.has_rotate:
            raise Rejected(f"this target has no swizzle mode {mode}", code="unsupported")
        if len(values) != len(_PARAMETERS[mode]):
            hint = f"write swizzle({mode}, {', '.join(_PARAMETERS[mode])})"
            counts = f"expected {len(_PARAMETERS[mode])}, found {len(values)}"
            raise Rejected(f"{mode} has the wrong number of arguments: {counts}", hint)
        return Encoding(self.field.place(_encode_pattern(mode, values)))

    def decode(self, instruction: int, literal: int) -> Argument | None:
        pattern = self.field.extract(instruction)
        for mode, values in _decode_candidates(pattern).items():
            call = Call("swizzle", (Word(mode), *values))
            try:
                if self.encode(call).bits == instruction & self.mask:
                    return call
            except Rejected:
                continue
        return pattern

    def show(self, argument: Argument) -> str:
        return str(argument).replace(" ", "")

    def describe(self) -> str:
        return "swizzle(MODE, ...) or a 16-bit pattern"
