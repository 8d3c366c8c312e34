"""Macros, repeats, conditionals and includes."""

import struct

import pytest
from helpers import assemble_to_hex, assemble_with_llvm, collect_errors, requires_llvm

from amdgpu_core import assemble
from amdgpu_core.objects.elf.reader import read_object

MACRO_ABC = ".macro m a b=8 c=9\n.long \\a, \\b, \\c\n.endm\n"
EXPANSION_CASES = [
    (MACRO_ABC + "m 1 2 3", [1, 2, 3]),
    (MACRO_ABC + "m 1 + 2 , 4", [3, 4, 9]),
    (MACRO_ABC + "m 5 -2", [3, 8, 9]),
    (MACRO_ABC + "m (1 +  2) (3)", [3, 3, 9]),
    (MACRO_ABC + "m 1,,2", [1, 8, 2]),
    (MACRO_ABC + "m 1\nm 1\nm 12\nm 1", [1, 8, 9, 1, 8, 9, 12, 8, 9, 1, 8, 9]),
    (MACRO_ABC + "x = 1\n.rept 2\nm x, /* one\ncall */ 5 ; comment\nx = x + 1\n.endr", [1, 5, 9, 2, 5, 9]),
    (".macro m\n.long \\@\n.endm\nm\nm", [0, 1]),
    (".macro m a\n.long a\n.endm\na = 1\nm 2\n.altmacro\nm 2\n.noaltmacro\nm 2", [1, 2, 1]),
    (MACRO_ABC + "m c = 1, a=2 ; comment", [2, 8, 1]),
    (MACRO_ABC + 'm "1 + 1", /* and */ 7', [2, 7, 9]),
    (MACRO_ABC + "x = 4\nm x == 4", [-1, 8, 9]),
    (".macro m first, rest:vararg\n.long \\rest, \\first\n.endm\nm 1, 2, 3 // no", [2, 3, 1]),
    (".macro .m n\nx\\n\\()y = \\n\n.long x\\n\\()y\n.endm\n.m 6", [6]),
    (".macro m\n.long \\@, \\+\n.endm\n.macro o\n.endm\nm\no\nm", [0, 0, 2, 1]),
    (".macro down n\n.if \\n\n.long \\n\ndown (\\n-1)\n.endif\n.endm\ndown 3", [3, 2, 1]),
    (".macro m n\n.if \\n\n.exitm\n.endif\n.long 7\n.endm\nm 1\nm 0", [7]),
    (".macro a n\n.macro b\n.long \\n\n.endm\n.endm\na 1\nb\n.purgem b\na 2\nb", [1, 2]),
    (".macro s_nop n\n.long \\n\n.endm\ns_nop 5", [5]),
    (".macro m\n/* .endm\n*/ .long 1\n.endm\nm", [1]),
    (".altmacro\n.macro m a, b\n.long a, \\b\n.endm\nk = 2\nm %k*3, <1, 2>", [6, 1, 2]),
    (".altmacro\n.macro m n\nx\\n = n\n.endm\nm %1+1\n.long x2", [2]),
    ("n = 0\n.rept 2\n.rept 2\n.long n\nn = n+1\n.endr\n.endr", [0, 1, 2, 3]),
    (".rept 0\n.long 1\n.endr\n.rept 2\n.long \\+\n.endr", [0, 1]),
    (".irp n, 3, 1+1\n.long \\n\n.endr\n.irpc d, 45\n.long \\d\n.endr", [3, 2, 4, 5]),
    (".if 0\n.long 1\n.elseif 0\n.long 2\n.elseif 1\n.long 3\n.else\n.long 4\n.endif", [3]),
    (".if 0\n.if 1\n.long 1\n.else\n.long 2\n.endif\n$% junk\n.else\n.long 3\n.endif", [3]),
    (".if 1\n.long 1\n.elseif undefined\n.long 2\n.endif", [1]),
    (".IF 1\n.LONG 1\n.ELSE\n.long 2\n.ENDIF", [1]),
    (".ifeq 0\n.long 1\n.endif\n.ifne 0\n.long 2\n.endif\n.ifgt 0\n.long 3\n.endif\n.ifge 0\n.long 4\n.endif", [1, 4]),
    (".iflt -1\n.long 1\n.endif\n.ifle 1\n.long 2\n.endif", [1]),
    ("a:\n.ifdef a\n.long 1\n.endif\n.ifndef b\n.long 2\n.endif\n.ifnotdef a\n.long 3\n.endif", [1, 2]),
    (
        ".ifb\n.long 1\n.endif\n.ifnb x\n.long 2\n.endif\n.ifc a, a\n.long 3\n.endif\n.ifnc a,a\n.long 4\n.endif",
        [1, 2, 3],
    ),
    ('.ifeqs "a", "a"\n.long 1\n.endif\n.ifnes "a", "a"\n.long 2\n.endif', [1]),
    (".macro when c\n.if \\c\n.endm\nwhen 1\n.long 1\n.endif", [1]),
    (MACRO_ABC + "m ' ' ','", [32, 44, 9]),
    (".altmacro\n.irp n, %1+1, <3, 4>\n.long \\n\n.endr", [2, 3, 4]),
    (".long 1\n.end\nanything at all", [1]),
]


@pytest.mark.parametrize(("source", "expected_dwords"), EXPANSION_CASES)
def test_expansion(source, expected_dwords):
    assert assemble(source, "gfx90a").code == struct.pack(f"<{len(expected_dwords)}i", *expected_dwords)


@requires_llvm
@pytest.mark.parametrize(("source", "expected_dwords"), EXPANSION_CASES)
def test_expansion_matches_llvm(source, expected_dwords):
    text_section = read_object(assemble_with_llvm(source + "\n", "gfx90a")).sections[0]
    assert text_section.data == struct.pack(f"<{len(expected_dwords)}i", *expected_dwords)


def test_block_comment_between_arguments_is_whitespace():
    assert assemble_to_hex(".macro m a=7, b=8, c=9\n.byte \\a, \\b, \\c\n.endm\nm 1 /* x */ 5") == "010509"


def test_altmacro_substitutes_bare_counter_name():
    assert assemble_to_hex(".altmacro\n.macro w counter\ns_waitcnt counter(1)\n.endm\nw vmcnt") == assemble_to_hex(
        "s_waitcnt vmcnt(1)"
    )


def test_legacy_altmacro_source_keeps_bare_names():
    source = ".altmacro\nn = 7\n.macro w vmcnt, n\ns_waitcnt vmcnt(\\vmcnt)\ns_nop n\n.endm\nw 2, 3"
    assert assemble_to_hex(source) == assemble_to_hex("s_waitcnt vmcnt(2)\ns_nop 7")


def test_include_searches_include_dirs_and_including_directory(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/outer.inc").write_text('.include "inner.inc"\n.incbin "raw", 1, 4')
    (tmp_path / "lib/inner.inc").write_bytes(b"\xef\xbb\xbf.long 1\r\n")
    (tmp_path / "lib/raw").write_bytes(b"abcdef")
    program = assemble('.include "outer.inc"\n.long 2', "gfx90a", include_dirs=[tmp_path / "lib"])
    assert program.code == b"\1\0\0\0bcde\2\0\0\0"
    assert [path.rpartition("/")[2] for path in program.includes] == ["outer.inc", "inner.inc", "raw"]


def test_error_has_expansion_notes(tmp_path):
    (tmp_path / "defs.inc").write_text("\n.macro load r\n.rept 1\n  v_mov_b32 \\r, 0\n.endr\n.endm\n\nload s1\n")
    (error,) = collect_errors('s_nop 0\n.include "defs.inc"', name=str(tmp_path / "main.s"))
    assert (error.location.line, error.location.column, error.location.text) == (4, 13, "  v_mov_b32 s1, 0")
    notes = [(note.location.file.rpartition("/")[2], note.location.line, note.message) for note in error.notes]
    assert notes == [("defs.inc", 3, "in .rept"), ("defs.inc", 8, "in macro load"), ("main.s", 2, "included from here")]


def test_error_in_repeat_is_reported_once():
    assert len(collect_errors(".rept 100\nv_mov_b32 s0, 0\n.endr")) == 1


@pytest.mark.parametrize(
    ("source", "message", "line"),
    [
        (".macro m\ns_nop 0", "no .endm", 1),
        ("s_nop 0\n.rept 2\ns_nop 0", "no .endr", 2),
        (".if 1\ns_nop 0", "no .endif", 1),
        (".if 0\ns_nop 0", "no .endif", 1),
        (".if 0\n.else\n.else\n.endif", "no branch can follow the .else", 3),
        (".endif", "no .if", 1),
        (".endr", "no .rept", 1),
        (".macro m a:req\n.endm\nm", "needs a value for a", 3),
        (".macro m a\n.endm\nm 1 2", "too many arguments", 3),
        (".macro m count\n.endm\nm cuont=1", "no parameter cuont", 3),
        (".macro m a a\n.long \\a\n.endm", "two parameters", 1),
        (".macro m\n.endm\n.macro m\n.endm", "already defined", 3),
        (".if missing\nbad\n.else\nworse\n.endif", "missing is not defined", 1),
        (".rept -1\nbad\n.endr", "negative", 1),
        ('.include "absent.inc"', "cannot find", 1),
        ('\n.error "stop here"', "stop here", 2),
        ("s_nop 0 /* open", "unterminated block comment", 1),
    ],
)
def test_invalid_block_reports_exactly_one_error(source, message, line):
    (error,) = collect_errors(source)
    assert message in error.message
    assert error.location.line == line
