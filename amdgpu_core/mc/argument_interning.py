"""Converts an Argument to its key. This inverts `OperandInterner.get_argument`."""

import struct
from collections.abc import Iterable
from functools import reduce

from amdgpu_core.diagnostics import Lossy, Rejected
from amdgpu_core.isa.arguments import Argument, Call, Calls, Items, Modified, Named, Pending, Quoted, Word
from amdgpu_core.isa.registers import Register, UnsupportedRegisterError
from amdgpu_core.mc import operand_interner as keys
from amdgpu_core.mc.operand_interner import OperandInterner

_LITERAL_FLAGS = {0: 0, 4: keys.LIT, 8: keys.LIT64}


def intern_argument(interner: OperandInterner, argument: Argument) -> int:
    """Return the key of `argument`. Raise Rejected for a value that source text cannot express either."""
    match argument:
        case int():
            return intern_checked_integer(interner, argument)
        case float():
            return interner.intern_pair(keys.MARKER_FLOAT, struct.unpack("<q", struct.pack("<d", argument))[0])
        case Register():
            return _intern_register(interner, argument)
        case Modified():
            return _intern_modified(interner, argument)
        case Pending():
            return keys.TAG_PENDING
        case Word(text, None):
            return interner.intern_word(text)
        case Word(text, int(value)):
            value = interner.get_integer(intern_checked_integer(interner, value))
            return interner.intern_word_with_value(interner.intern_word(text), value)
        case Quoted(text):
            return _intern_chain(interner, keys.MARKER_STRING, [Word(text)])
        case Named(name, value):
            return _intern_chain(interner, keys.MARKER_NAMED, [Word(name), value])
        case Items(values, has_braces):
            return _intern_chain(interner, keys.MARKER_RECORD if has_braces else keys.MARKER_LIST, values)
        case Call(name, values):
            return _intern_chain(interner, keys.MARKER_CALL, [Word(name), *values])
        case Calls((call,)):
            return intern_argument(interner, call)
        case Calls(calls, is_barred):
            return _intern_chain(interner, keys.MARKER_BARRED_CALLS if is_barred else keys.MARKER_CALLS, calls)
    raise TypeError(f"expected an instruction argument, such as an int, Register or Word, not {argument!r}")


def intern_checked_integer(interner: OperandInterner, value: int) -> int:
    """Intern a signed or unsigned 64-bit integer as its signed value."""
    if not -1 << 63 <= value < 1 << 64:
        raise Lossy(f"{value:#x} does not fit in 64 bits")
    return interner.intern_integer(value - (1 << 64) if value >= 1 << 63 else int(value))


def _intern_chain(interner: OperandInterner, marker: int, elements: Iterable[Argument]) -> int:
    return reduce(interner.intern_pair, (intern_argument(interner, element) for element in elements), marker)


def _intern_register(interner: OperandInterner, register: Register) -> int:
    file, first, width, half = register
    if file not in interner.register_files:
        raise Rejected(f"{register} belongs to a register file of another target", code="unsupported")
    if first < 0 or width < 1 or half not in (None, 0, 1) or (half is not None and width > 1):
        raise Rejected(f"invalid {file.name} register: first={first}, width={width}, half={half}", code="operand")
    if first + width > keys.MAX_REGISTER_INDEX:
        raise UnsupportedRegisterError(register)
    return keys.make_register_key(interner.register_files.index(file), first, width, 0 if half is None else half + 1)


def _intern_modified(interner: OperandInterner, modified: Modified) -> int:
    value = modified.value
    is_valid = modified.lit in _LITERAL_FLAGS and not (modified.sext and (modified.neg or modified.abs))
    if not is_valid or isinstance(value, Modified):
        hint = "use one Modified, with lit equal to 0, 4 or 8; sext excludes neg and abs"
        raise Rejected(f"invalid combination of input modifiers in {modified}", hint, code="operand")
    if isinstance(value, Word):  # inside an input modifier, a name is always a symbol
        value = Pending() if value.value is None else value.value
    flags = keys.NEG * bool(modified.neg) | keys.ABS * bool(modified.abs) | keys.SEXT * bool(modified.sext)
    return intern_argument(interner, value) | flags | _LITERAL_FLAGS[modified.lit]
