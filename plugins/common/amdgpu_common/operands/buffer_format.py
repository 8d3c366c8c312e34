"""The element format of a typed buffer: a data format (the component sizes) and a number format (their type).

A split format has a field for each. A unified format has one code for each supported pair.
"""

from collections.abc import Collection, Mapping, Sequence

from amdgpu_core.plugin import Argument, Encoding, Field, Integer, Items, Named, Operand, Rejected, Rule, Word, nearest

_DATA_PREFIX, _NUMBER_PREFIX, _UNIFIED_PREFIX = "BUF_DATA_FORMAT_", "BUF_NUM_FORMAT_", "BUF_FMT_"
_DEFAULT_DATA_FORMAT, _DEFAULT_NUMBER_FORMAT = "BUF_DATA_FORMAT_8", "BUF_NUM_FORMAT_UNORM"
_DEFAULT_CODE = 1
_DATA_CLAIM, _NUMBER_CLAIM = 1, 2


class ElementFormat(Operand):
    """`format:[NAME, ...]` or `format:NUMBER`. It may also precede the scalar offset."""

    name = "format"
    keywords: tuple[str, ...] = ("format",)
    early = True
    rules: tuple[Rule, ...] = ()

    def __init__(self, field: Field) -> None:
        self.field, self.mask = field, field.mask
        self.default = field.place(_DEFAULT_CODE)

    def encode_names(self, names: list[str]) -> int:
        raise NotImplementedError

    def decode_names(self, code: int) -> list[str]:
        """Return the shortest list of names for `code`, which is empty if `code` has no name."""
        raise NotImplementedError

    def encode(self, argument: Argument) -> Encoding:
        if not isinstance(argument, Named):
            raise Rejected(f"{argument} needs a value", f"write {self.describe()}")
        if isinstance(argument.value, Items):
            return Encoding(self.field.place(self.encode_names([str(name) for name in argument.value.values])))
        return Integer(self.name, self.field).encode(argument.value)

    def decode(self, instruction: int, literal: int) -> Argument | None:
        if (code := self.field.extract(instruction)) == _DEFAULT_CODE:
            return None
        names = self.decode_names(code)
        return Named(self.name, Items(tuple(map(Word, names))) if names else code)

    def describe(self) -> str:
        return f"a list such as format:[{_DATA_PREFIX}32,{_NUMBER_PREFIX}FLOAT], or a number"


def _parse_format_names(
    names: list[str], valid_names: Collection[str], suggestions: Collection[str] = ()
) -> tuple[str, str]:
    """Return the data format and the number format in `names`, with defaults for omitted ones."""
    by_prefix: dict[str, str] = {}
    for name in names or ["[]"]:
        if name not in valid_names:
            raise Rejected(f"{name} is not a buffer format of this target", nearest(name, [*valid_names, *suggestions]))
        prefix = _DATA_PREFIX if name.startswith(_DATA_PREFIX) else _NUMBER_PREFIX
        if prefix in by_prefix:
            message = f"format has two {prefix}* values: {by_prefix[prefix]} and {name}"
            raise Rejected(message, "it takes one data format and one number format")
        by_prefix[prefix] = name
    return by_prefix.get(_DATA_PREFIX, _DEFAULT_DATA_FORMAT), by_prefix.get(_NUMBER_PREFIX, _DEFAULT_NUMBER_FORMAT)


class DuplicateFormatRule(Rule):
    """Each modifier claims the parts of the format that it sets."""

    watches = ("format",)
    on_clash = _DATA_CLAIM | _NUMBER_CLAIM

    def check(self, bits: int, *arguments: Argument | None) -> None:
        raise Rejected("the format is given twice", "write either format:, or dfmt: and nfmt:", subject="format")


class SplitFormat(ElementFormat):
    """Also accepts `dfmt:N` and `nfmt:N`. `data_formats` and `number_formats` are the names in code order."""

    keywords = ("format", "dfmt", "nfmt")
    repeats = True
    rules = (DuplicateFormatRule(),)

    def __init__(self, field: Field, data_formats: Sequence[str], number_formats: Sequence[str]) -> None:
        super().__init__(field)
        self.data_formats, self.number_formats = data_formats, number_formats
        self.parts = {"dfmt": (field[:4], _DATA_CLAIM), "nfmt": (field[4:], _NUMBER_CLAIM)}

    def encode(self, argument: Argument) -> Encoding:
        if isinstance(argument, Named) and argument.name in self.parts:
            field, claim = self.parts[argument.name]
            return Encoding(Integer(argument.name, field).encode(argument.value).bits, field.mask, claims=claim)
        return super().encode(argument)._replace(claims=_DATA_CLAIM | _NUMBER_CLAIM)

    def encode_names(self, names: list[str]) -> int:
        data_format, number_format = _parse_format_names(names, [*self.data_formats, *self.number_formats])
        return self.data_formats.index(data_format) | self.number_formats.index(number_format) << 4

    def decode_names(self, code: int) -> list[str]:
        names = (self.data_formats[code & 15], self.number_formats[code >> 4])
        return [name for name in names if name not in (_DEFAULT_DATA_FORMAT, _DEFAULT_NUMBER_FORMAT)]


class UnifiedFormat(ElementFormat):
    """`codes` has each `BUF_FMT_*` name. A data format and a number format select the name that combines them."""

    def __init__(self, field: Field, codes: Mapping[str, int]) -> None:
        super().__init__(field)
        self.codes = codes

    def encode_names(self, names: list[str]) -> int:
        if len(names) == 1 and names[0] in self.codes:
            return self.codes[names[0]]
        pairs = self._split_names()
        data_format, number_format = _parse_format_names(
            names, dict.fromkeys(name for pair in pairs for name in pair), self.codes
        )
        if (data_format, number_format) not in pairs:
            supported = ", ".join(number.removeprefix(_NUMBER_PREFIX) for data, number in pairs if data == data_format)
            name = f"{data_format.removeprefix(_DATA_PREFIX)}_{number_format.removeprefix(_NUMBER_PREFIX)}"
            raise Rejected(
                f"this target has no buffer format {name}", f"the number formats of {data_format} are {supported}"
            )
        return pairs[data_format, number_format]

    def _split_names(self) -> dict[tuple[str, str], int]:
        """Return the code of each (data format, number format) pair. BUF_FMT_INVALID has the default number format."""
        pairs = {}
        for name, code in self.codes.items():
            data, _, number = name.removeprefix(_UNIFIED_PREFIX).rpartition("_")
            pairs[_DATA_PREFIX + (data or number), _NUMBER_PREFIX + number if data else _DEFAULT_NUMBER_FORMAT] = code
        return pairs

    def decode_names(self, code: int) -> list[str]:
        return [name for name, named_code in self.codes.items() if named_code == code]
