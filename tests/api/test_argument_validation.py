"""Each argument of the public functions is used as given or rejected. None is coerced to another value."""

import enum
import re
from decimal import Decimal
from pathlib import Path

import pytest

from amdgpu_core import AssemblyError, assemble, check, disassemble, link

PROGRAM = assemble("s_endpgm", "gfx1100")
DEFAULT_ARGUMENTS = {
    assemble: {"source": "s_endpgm", "target": "gfx1100"},
    check: {"source": "s_endpgm", "target": "gfx1100"},
    disassemble: {"data": PROGRAM.to_hsaco()},
    link: {"objects": [PROGRAM]},
}
WRONG_SOURCE_ARGUMENTS = {
    "source": [None, 5, ["s_endpgm"], Path("k.s")],
    "target": [0, b"gfx1100"],
    "name": [None, 5],
    "wave": ["64", 64.0],
    "include_dirs": [None, [5], [b"include"], b"include"],
    "defines": [{"N": 0.125}, {"N": 2.0}, {"N": "3"}, {"N": None}, {"N": Decimal("0.5")}, {5: 1}, ["N"], ""],
    "allow": [None, [5], b"user"],
}
WRONG_ARGUMENTS = {
    assemble: {**WRONG_SOURCE_ARGUMENTS, "code_object_version": ["5", 5.0], "debug": ["no", 2]},
    check: WRONG_SOURCE_ARGUMENTS,
    disassemble: {
        "data": [4, [0, 0, 0, 0], "k.hsaco", Path("k.hsaco"), PROGRAM],
        "target": [0],
        "name": [None],
        "wave": ["32"],
        "raw": ["no"],
        "kernel": [0, b"k"],
        "index": ["0", 0.0],
        "addresses": ["no"],
    },
    link: {"objects": [None, PROGRAM, PROGRAM.to_object(), [64], ["k.o"], {"k.o": 64}], "build_id": ["none"]},
}


@pytest.mark.parametrize(
    ("function", "parameter"),
    [(function, parameter) for function, arguments in WRONG_ARGUMENTS.items() for parameter in arguments],
)
def test_wrong_type_raises_type_error_that_names_the_parameter(function, parameter):
    for value in WRONG_ARGUMENTS[function][parameter]:
        with pytest.raises(TypeError, match=rf"\b{parameter}\b.* must be"):
            function(**{**DEFAULT_ARGUMENTS[function], parameter: value})


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (assemble, {"wave": 0}, "no wave size 0"),
        (assemble, {"code_object_version": 0}, "unsupported code object version 0"),
        (assemble, {"code_object_version": 7}, "unsupported code object version 7"),
        (assemble, {"defines": {"N ": 1}}, "not a symbol name"),
        (assemble, {"defines": {"N": 1 << 64}}, "does not fit in 64 bits"),
        (assemble, {"allow": ["lossy"]}, "cannot be allowed"),
        (assemble, {"source": "; \ud800"}, "unpaired surrogate"),
        (check, {"source": PROGRAM.to_hsaco(), "target": None, "wave": 16}, "no wave size 16"),
        (disassemble, {"wave": 0}, "no wave size 0"),
        (disassemble, {"index": -1}, "index -1"),
        (disassemble, {"data": PROGRAM.code, "target": "gfx1100", "raw": True, "index": 1}, "index 1"),
        (link, {"objects": []}, "nothing to link"),
    ],
)
def test_invalid_value_raises_assembly_error(function, arguments, message):
    with pytest.raises(AssemblyError, match=re.escape(message)):
        function(**{**DEFAULT_ARGUMENTS[function], **arguments})


def test_integer_types_buffers_and_paths_are_accepted():
    class ArrayScalar:
        def __index__(self):
            return 3

    defines = {"a": ArrayScalar(), "b": True, "c": enum.IntEnum("Mode", {"FAST": 7}).FAST}
    program = assemble(bytearray(b".byte a, b, c"), "gfx1100", defines=defines, name=Path("k.s"), debug=1)
    assert (program.code, program.name) == (b"\3\1\7", "k.s")
    assert link(iter([memoryview(PROGRAM.to_object())])) == link([PROGRAM])


def test_text_decoded_with_surrogateescape_keeps_its_bytes():
    assert assemble(b'.ascii "\xe9"'.decode(errors="surrogateescape"), "gfx1100").code == b"\xe9"
