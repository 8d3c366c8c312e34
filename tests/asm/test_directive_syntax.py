"""Unusual but valid uses of the generic directives. The expected values are those of llvm-mc."""

import pytest
from helpers import assemble_to_hex, assemble_with_llvm, collect_errors, normalize_object, requires_llvm

from amdgpu_core import assemble
from amdgpu_core.objects.elf import model
from amdgpu_core.objects.elf.reader import read_object


def build_conditional(header):
    return f"{header}\n.byte 1\n.else\n.byte 0\n.endif"


def build_macro_call(parameters, body, arguments):
    return f".macro m {parameters}\n{body}\n.endm\nm {arguments}"


DATA_CASES = [
    (".octa\n.base64\n.globl\n.hidden\n.byte 1", "01"),
    (".octa 1ULL /* comment */, 010", "01" + "00" * 15 + "08" + "00" * 15),
    (".float 0x1.p0, 0x.8p1", "0000803f" * 2),
    (".float 0x1.000001000000000001p0, 0x1.000002fffffffffffffffp0", "0100803f" * 2),
    (".float 0x1.00000000000000000001p-150", "01000000"),
    (".ds.x 1\n.ds.p 1", "00" * 24),
    ("start: .dcb.w 2, end-start\nend:", "04000400"),
    (".byte '''", "27"),
    ("010: .byte 1, .-010b", "0101"),
    (build_conditional('.ifc "a,b", "a,b"'), "01"),
    (build_conditional(".ifc ',',','"), "01"),
    (build_conditional(".ifnc ';',';'"), "00"),
    (build_conditional(r'.ifeqs "\q", "\q"'), "01"),
    (build_conditional(r'.ifeqs "\x41", "A"'), "00"),
    (build_conditional(".ifdef .text"), "01"),
    (build_conditional(".ifdef .data"), "00"),
    (build_macro_call("a=1", r".byte 7\a", '""'), "07"),
    (build_macro_call("a=1, b", r".byte 7\a", ", 2"), "47"),
    (build_macro_call("a:req", r".byte 7\a", 'a=""'), "07"),
    (build_macro_call("a:vararg", r".byte \a", "';', 1"), "3b01"),
    (build_macro_call("", ".byte '/', '\"' /* \"\n.endm\n*/", ""), "2f22"),
    (".irp a, 1,, 2,,\n.byte 1\\a\n.endr", "0b010c"),
    ('.irp a, 1, "",\n.byte 1\\a\n.endr', "0b01"),
]


@pytest.mark.parametrize(("source", "expected"), DATA_CASES)
def test_data(source, expected):
    assert assemble_to_hex(source) == expected


@pytest.mark.parametrize(
    ("operands", "kind", "flags", "entry_size"),
    [
        ('.x, "a", @1879048193', 0x70000001, 2, 0),
        ('.x, "2147483648"', 1, 0x80000000, 0),
        ('.x, "0b11", @016', 14, 3, 0),
        ('.x, "a", "0X7"', 7, 2, 0),
        (".notes", 7, 0, 0),
        (".rodata.cst8", 1, 0x12, 8),
        ('.debug_str\n.section .debug_str, "MS", @progbits, 1', 1, 0x30, 1),
    ],
)
def test_section_attributes(operands, kind, flags, entry_size):
    section = read_object(assemble(f".section {operands}", "gfx90a").to_object()).sections[-1]
    assert (section.kind, section.flags, section.entry_size) == (kind, flags, entry_size)


SYMBOL_SOURCE = """
s_add_u32 s0, s0, 1f@rel32@lo+4
1: s_add_u32 s0, s0, outside+4@rel32@lo
.long (4+outside)@abs32@lo, (outside) @abs32@hi
.dcb.l 2, outside
.reloc 0, R_AMDGPU_NONE, outside
.reloc ., BFD_RELOC_32, outside
.long 0
.short 0
.reloc .-2, R_AMDGPU_REL16, outside
.type typed, @function
.type typed, @object
typed:
.comm common, 8, 2
.comm common, 8, 2
.amdgpu_lds tile, 16
.amdgpu_lds tile, 16
.data
.weakref alias1, later
.weakref alias2, undefined
.weakref alias3, referenced
.weakref alias4, declared
.weakref alias5, unused
.globl declared
later: .long alias1, alias2, alias3, referenced, alias4
.tdata
thread_local: .long 0
"""


def test_symbol_attributes():
    symbols = {symbol.name: symbol for symbol in read_object(assemble(SYMBOL_SOURCE, "gfx90a").to_object()).symbols}
    assert [symbols[name].binding for name in ("later", "undefined", "referenced", "declared")] == [0, 2, 1, 1]
    assert (symbols["typed"].kind, symbols["thread_local"].kind) == (model.STT_FUNC, model.STT_TLS)
    assert not {"alias1", "unused"} & symbols.keys()


@requires_llvm
def test_object_matches_llvm():
    source = SYMBOL_SOURCE + "".join(
        f'.section .case{index}, "a"\n{case}\n' + ".purgem m\n" * (".macro" in case)
        for index, (case, _) in enumerate(DATA_CASES)
        if ".ifdef .data" not in case
    )
    expected = normalize_object(assemble_with_llvm(source, "gfx90a"))
    assert normalize_object(assemble(source, "gfx90a").to_object()) == expected


@pytest.mark.parametrize("triple", ["amdgcn-amd-amdhsa", "amdgcn-mesa-mesa3d"])
def test_relocation_without_symbol(triple):
    source = f'.amdgcn_target "{triple}--gfx90a"\n.long 7, 0\n.reloc 0, R_AMDGPU_NONE\n.reloc 4, R_AMDGPU_ABS32, 9'
    program = assemble(source + "\n.reloc 8, BFD_RELOC_NONE")
    relocations = read_object(program.to_object()).sections[0].relocations
    assert [(offset, kind, addend) for offset, kind, _, addend in relocations] == [(0, 0, 0), (4, 6, 9), (8, 0, 0)]
    assert bytes.fromhex("0700000009000000") in program.to_hsaco()


def test_checksum_may_be_octal():
    octal, hexadecimal = (assemble(f'.file 0 "a" md5 {digits}', "gfx90a").to_object() for digits in ("010", "0x8"))
    assert octal == hexadecimal


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (".octa 1,", "expected an unsigned integer of up to 128 bits, but the line ends"),
        (".octa 1_0", "1_0 is not an unsigned integer of up to 128 bits"),
        ('.section .x, "4294967296"', "4294967296 is not an unsigned integer of up to 32 bits"),
        (".float 0x10", "expected a floating-point number"),
        (".float 1.5f", "expected a floating-point number"),
        (".dcb.l 100000000, outside", "expand to more than"),
        (".if 1\n.else if 0\n.endif", "expected the end of the line, but found 'if'"),
        (".if 1\n.elseif 0\n.else if 0\n.endif", "expected the end of the line, but found 'if'"),
        (build_macro_call("a:req=1", "", ""), "needs a value for a"),
        ('.section .x, "aM", @progbits, 4\n.section .x, "aM", @progbits, 8', "with the entry size 4"),
        (".comm a, 4\n.comm a, 8", "a is already defined"),
        (".globl a\na = b-c\nb:\n.data\nc:", "expected a constant, not an address"),
        (r'.error "C:\dir"', r"C:\dir"),
    ],
)
def test_error(source, message):
    (error,) = collect_errors(source)
    assert message in error.message


def test_errors_in_repeat_counts_do_not_add_to_the_expression_depth():
    errors = collect_errors(f".rept {'(' * 150}\n.endr\n" * 2)
    assert [error.message for error in errors] == ["expected an expression, but the line ends"] * 2
