"""Type checks for the arguments of the public API. A failed check raises a TypeError that names the parameter."""

import operator
import os
from collections.abc import Buffer, Iterable, Mapping


def make_type_error(parameter: str, expected: str, value: object) -> TypeError:
    return TypeError(f"{parameter} must be {expected}, not {type(value).__name__}")


def validate_string(parameter: str, value: object) -> str:
    if not isinstance(value, str):
        raise make_type_error(parameter, "a str", value)
    return value


def validate_optional_string(parameter: str, value: object) -> str | None:
    return None if value is None else validate_string(parameter, value)


def validate_integer(parameter: str, value: object) -> int:
    """Accept any type with `__index__`, such as NumPy's integers. `int()` would truncate a float."""
    if not hasattr(type(value), "__index__"):
        raise make_type_error(parameter, "an int", value)
    return operator.index(value)  # type: ignore[arg-type]


def validate_optional_integer(parameter: str, value: object) -> int | None:
    return None if value is None else validate_integer(parameter, value)


def validate_flag(parameter: str, value: object) -> bool:
    """Accept only values equal to False or True. `bool()` would convert "no" to True."""
    if value not in (False, True):
        raise make_type_error(parameter, "a bool", value)
    return bool(value)


def validate_path(parameter: str, value: object) -> str:
    if not isinstance(value, (str, os.PathLike)):
        raise make_type_error(parameter, "a str or a path", value)
    return os.fsdecode(value)


def validate_bytes(parameter: str, value: object, expected: str = "bytes-like") -> bytes:
    """Accept any buffer. `bytes()` would turn the integer 5 into five zeros."""
    if not isinstance(value, Buffer):
        raise make_type_error(parameter, expected, value)
    return value if type(value) is bytes else bytes(memoryview(value))


def validate_iterable(parameter: str, value: object) -> list[object]:
    """Convert `value` to a list. A string or path becomes a single item, not a list of characters."""
    if isinstance(value, (list, tuple)):  # The tests against abstract classes are much slower.
        return list(value)
    if isinstance(value, str | os.PathLike):
        return [value]
    if isinstance(value, bytes | bytearray | memoryview) or not isinstance(value, Iterable):
        raise make_type_error(parameter, "a list or a similar iterable", value)
    return list(value)


def validate_defines(defines: object) -> dict[str, int]:
    if defines is None:
        return {}
    if not isinstance(defines, Mapping):
        raise make_type_error("defines", "a mapping", defines)
    return {
        validate_string("each key of defines", name): validate_integer(f"defines[{name!r}]", value)
        for name, value in defines.items()
    }
