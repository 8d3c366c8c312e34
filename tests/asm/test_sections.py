"""Data, alignment, sections, symbols and relocations."""

import pytest
from helpers import assemble_to_hex, assemble_with_llvm, collect_errors, normalize_object, requires_llvm

from amdgpu_core import AssemblyError, assemble


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (".byte 1, -1, 255\n.short -2\n.long 0x01020304\n.quad -1", "01fffffeff04030201ffffffffffffffff"),
        (".octa 0x0102", "0201" + "00" * 14),
        (".float 1, -0.5, inf\n.double 2.0", "0000803f000000bf0000807f0000000000000040"),
        ('.ascii "\\0018\\18\\x00fFg\\X7\\377"', "01380138ff6707ff"),
        ('.ascii "a\\n" "b", "\\x41\\101"\n.asciz "c;//"', "610a624141633b2f2f00"),
        (".float 1.00000005960464477539062500000001\n.double 010", "0100803f0000000000002440"),
        ('.dcb.b 2, 7\n.ds 1\n.dcb.s 1, 1.0\n.base64 "YWI="', "070700000000803f6162"),
        (".uleb128 300\n.sleb128 -65, 63", "ac02bf7f3f"),
        (".fill 2, 3, 0x10203\n.zero 1\n.space 2, 7", "030201030201000707"),
        (".byte 1\n.org 3, 9\n. = . + 1\n.byte 2", "0109090002"),
        (".byte 1\n.org n\n.byte 2\nn = 2", "010002"),
        (".byte 1\n. = . + n\n.byte 2\nn = 2", "01000002"),
        (".byte 1\na: .org a + 4 - n\n.byte 2\nn = 3", "010002"),
        ("a: .byte 1\n.org a + (c - b)\nb: .short 2\nc:", "01000200"),
        (".byte 1\n.p2align 4\n.byte 2", "01000000" + "000080bf" * 3 + "02"),
        (".byte 1\n.balign 4, 7\n.p2alignl 3, 0x11223344", "0107070744332211"),
        (".byte 1\n.p2align 4,,3\n.byte 2", "0102"),
        (".fill n, 1, 5\nn = 2", "0505"),
        ("a: .uleb128 b-a\n.zero 127\nb:", "8101" + "00" * 127),
        (".byte 1\n.pushsection .data\n.byte 2\n.popsection\n.rodata\n.byte 3\n.previous\n.byte 4", "0104"),
    ],
)
def test_directive_emits_expected_bytes(source, expected):
    assert assemble_to_hex(source) == expected


SYMBOL_SOURCE = """
.file "a.c"
.globl exported, guarded, alias
.protected guarded
.weak optional
.type guarded, @function
exported: s_branch exported
guarded: s_branch near
near: s_mov_b32 s0, near
.Ltemporary: s_mov_b32 s0, exported
s_mov_b32 s0, near@rel32@lo+4
s_mov_b32 s0, .Ltemporary@rel32@hi+12
s_mov_b32 s0, outside@gotpcrel32@lo+4
s_mov_b32 s0, near@abs32@lo
s_mov_b32 s0, outside-4
s_mov_b32 s0, outside-near
s_mov_b32 s0, table-.
.size guarded, .-guarded
alias = guarded+4
constant = -5
unused = nowhere
.hidden declared
.comm shared, 8, 4
.lcomm own, 8
.data
table: .quad near, outside, outside-., optional
.long .text, (outside+4)@abs32@lo, maybe
.weakref maybe, absent
.reloc ., R_AMDGPU_ABS32_HI, outside+8
.long 0
.section .rodata.str, "aMS", @progbits, 1
.asciz "text"
.section .text.inline, "axG", @progbits, guarded, comdat
s_endpgm
.section .bss.more
.zero 4
.section "with space", #alloc, #write
.byte 1
.ident "by hand"
"""


@requires_llvm
def test_symbols_and_relocations_match_llvm():
    expected = normalize_object(assemble_with_llvm(SYMBOL_SOURCE, "gfx90a"))
    assert normalize_object(assemble(SYMBOL_SOURCE, "gfx90a").to_object()) == expected


def test_undefined_symbol_is_an_error_only_when_linked():
    program = assemble("s_nop 0\ns_mov_b32 s0, elsewhere@abs32@lo", "gfx90a")
    assert normalize_object(program.to_object())["relocation .text+8"] == (1, "elsewhere", 0)
    with pytest.raises(AssemblyError, match=r"<source>:2:15: error: elsewhere is never defined"):
        program.to_hsaco()


def test_raw_binary_rejects_reference_to_other_section():
    program = assemble("s_add_u32 s0, s0, table@rel32@lo\n.rodata\ntable: .long 1", "gfx90a")
    with pytest.raises(AssemblyError, match=r"needs \.rodata"):
        program.to_binary()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (".fill 1, 1, 256", "does not fit"),
        (".fill 1, 8, -1", "low 32 bits"),
        (".fill -1", "negative"),
        (".p2align 2, 256", "does not fit"),
        (".align 3", "power of two"),
        (".long 0\n.org 2", "cannot move backward"),
        (".data\nb:\n.text\na: .org a + 16 - b", "not an address"),
        (".data\nb:\n.text\n.org b + 16", "not an address"),
        ("a: .org a + 16 - missing", "missing is never defined"),
        (".float 1e39", "too large"),
        ('.ascii "\\q"', "unknown escape"),
        (".bss\n.byte 1", "only zeros"),
        ('.section a, "q"', "unknown section flag"),
        ('.section a, "a"\n.section a, "aw"', "different flags"),
        (".popsection", "no .pushsection"),
        ("a: .zero b-a+1\nb:", "does not converge"),
        (".size f, end-f\nf:", "end is never defined"),
        (".glbol f", "unknown directive"),
    ],
)
def test_invalid_directive_reports_error(source, message):
    assert message in collect_errors(source)[0].message
