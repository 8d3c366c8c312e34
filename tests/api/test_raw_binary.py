"""Raw bytes must run without a loader, and hold all the code."""

import pytest

from amdgpu_core import AssemblyError, assemble


@pytest.mark.parametrize(
    ("source", "dependency"),
    [
        ("start: s_mov_b32 s0, start@abs32@lo", "an absolute address for the reference at .text+0x4"),
        ("start: s_mov_b32 s0, start@abs32@hi", "an absolute address"),
        ("start: .quad start", "an absolute address"),
        ("start: .long start", "an absolute address"),
        ("start: s_add_u32 s0, s0, start@gotpcrel32@lo", "a GOT entry"),
        ("start: s_add_u32 s0, s0, start@gotpcrel", "a GOT entry"),
        ('s_nop 0\n.section .cold,"ax"\ns_endpgm', "a second code section, .cold"),
        ('s_nop 0\n.section .text,"ax",@progbits,unique,1\ns_endpgm', "a second code section, .text"),
        ("s_add_u32 s0, s0, table@rel32@lo\n.rodata\ntable: .long 1", "needs .rodata"),
        (".weak hook\ns_mov_b32 s0, hook@abs32@lo", "needs hook"),
        (".rodata\n.long 1", "needs .rodata"),
        ("s_nop 0\n.section .cold\ns_endpgm", "the instruction at <source>:3:1"),
    ],
)
def test_external_dependency_is_an_error(source, dependency):
    program = assemble(source, "gfx900")
    with pytest.raises(AssemblyError) as raised:
        program.to_binary()
    (error,) = raised.value.diagnostics
    assert error.code == "lossy" and dependency in error.message


@pytest.mark.parametrize(
    ("source", "expected_hex"),
    [
        (".globl end\ns_branch end\ns_nop 0\nend:", "010082bf000080bf"),
        ("s_mov_b32 s0, end@rel32@lo\nend:", "ff0080be04000000"),
        ('s_endpgm\n.section .text.empty,"ax"\n.rodata\n.long 1', "000081bf"),
    ],
)
def test_position_independent_code_is_accepted(source, expected_hex):
    assert assemble(source, "gfx900").to_binary().hex() == expected_hex
