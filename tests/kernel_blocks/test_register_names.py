"""Allocation, scopes and operand syntax of named registers."""

import subprocess
import sys

import pytest
from helpers import assemble_to_hex, collect_errors, get_error_text
from kernel_blocks.helpers import build_block, get_allocations, get_settings, list_instructions

from amdgpu_core import check


@pytest.mark.parametrize(
    ("target", "body", "expected"),
    [
        ("gfx900", ".vreg p | .vreg q, 2 | .vreg r", {"p": "v0", "q": "v[1:2]", "r": "v3"}),
        ("gfx942", ".vreg p | .vreg q, 2 | .vreg r", {"p": "v0", "q": "v[2:3]", "r": "v1"}),
        ("gfx942", ".areg p | .areg acc, 4", {"p": "a0", "acc": "a[2:5]"}),
        ("gfx900", ".sreg p, 3 | .sreg q, 2 | .sreg r", {"p": "s[4:6]", "q": "s[2:3]", "r": "s1"}),
        ("gfx1100", ".vreg p | .vreg q, 1, 4", {"p": "v0", "q": "v4"}),
        ("gfx900", ".vreg p, 2 | v_mov_b32 v1, 0 | n = 4 | v_mov_b32 v[n], 0 | .vreg q", {"p": "v[2:3]", "q": "v0"}),
        ("gfx900", ".vreg p, 2 | v_cvt_f64_f32 [v1, v2], 0", {"p": "v[3:4]"}),
        ("gfx900", ".scope | .vreg p, 9 | .end_scope | .vreg q", {"p": "v[0:8]", "q": "v0"}),
    ],
)
def test_allocation_is_first_fit(target, body, expected):
    assert get_allocations(build_block(body), target).items() >= expected.items()


def test_allocated_registers_count_even_if_unused():
    assert get_settings(build_block(".vreg p, 100"), "gfx900")["next_free_vgpr"] == 100


@pytest.mark.parametrize(
    ("target", "named", "numbered"),
    [
        ("gfx900", "v_fma_f32 p, -q[1], -|q[0]|, abs(p)", "v_fma_f32 v0, -v2, -|v1|, abs(v0)"),
        ("gfx900", "v_add_f64 q, q[0:1], neg(q [ 1 - 1 : 1 ])", "v_add_f64 v[1:2], v[1:2], neg(v[1:2])"),
        ("gfx900", "ds_read_b32 p, p offset:4", "ds_read_b32 v0, v0 offset:4"),
        (
            "gfx1100",
            "v_dual_mov_b32 p, p :: v_dual_mov_b32 q[0], q[0]",
            "v_dual_mov_b32 v0, v0 :: v_dual_mov_b32 v1, v1",
        ),
        ("gfx1100", "v_mov_b16 p.h, q[1].l", "v_mov_b16 v0.h, v2.l"),
        (
            "gfx1030",
            "image_load p, [q[1], p], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D",
            "image_load v0, [v2, v0], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D",
        ),
    ],
)
def test_name_outside_a_block_is_an_operand(target, named, numbered):
    assert assemble_to_hex(f".vreg p\n.vreg q, 2\n{named}", target) == assemble_to_hex(numbered, target)


def test_name_outside_a_block_avoids_earlier_numbers():
    assert list_instructions("v_mov_b32 v0, 0\n.vreg p\nv_mov_b32 p, 1")[1] == "v_mov_b32_e32 v1, 1"


def test_name_outside_a_block_avoids_the_registers_of_blocks():
    source = ".vreg shared\n" + build_block(".vreg p | v_add_f32 v1, shared, workitem_id_x")
    assert get_allocations(source).items() >= {"shared": "v2", "p": "v3"}.items()


def test_same_text_follows_the_scope():
    line = "v_mov_b32 p, 0 ; padding that makes the operand cacheable"
    body = f".vreg p | {line} | .scope | .vreg p | {line} | .end_scope | {line}"
    assert [text[14:16] for text in list_instructions(build_block(body))] == ["v0", "v1", "v0"]


SWAP_MACRO = ".macro swap x, y\n.scope\n.vreg saved\nv_mov_b32 saved, \\x\nv_mov_b32 \\x, \\y\n.end_scope\n.endm\n"


def test_macro_has_its_own_scope():
    instructions = list_instructions(SWAP_MACRO + build_block(".vreg p, 2 | swap p[0], p[1] | swap p[1], p[0]"))
    assert [text[14:] for text in instructions] == ["v2, v0", "v0, v1", "v2, v1", "v1, v0"]


def test_macro_cannot_capture_its_argument():
    (error,) = collect_errors(SWAP_MACRO + build_block(".vreg p | .vreg saved | swap p, saved"))
    assert error.message == "saved would hide the saved that was passed to this macro"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("v_mov_b32 q[2], 0", "q[2] is outside q"),
        ("v_mov_b32 q[-1], 0", "q[-1] is outside q"),
        ("v_mov_b64 q[1:0], 0", "q[1:0] ends before it starts"),
        ("v_mov_b32 q.l, 0", ".l selects a half of one register"),
        ("v_add_f32 p, p+1", "p is a register"),
        ("ds_read_b32 p, p offset:0 | v_add_f32 p, p - 1", "p is a register"),
        ("v_mov_b32 v9, p ; a comment that makes it cacheable | v_add_f32 p, p - 1 ; likewise", "p is a register"),
        ("v_mov_b32 p, 1+p", "p is a register"),
        ("v_mov_b32 v[p], 0", "p is a register"),
        ("s_mov_b32 s0, 4+p@rel32@lo", "p is a register"),
        (".long p", "p is a register"),
        (".set alias, p", "p is a register"),
        (".if p | .endif", "p is a register"),
        ("p = 1", "p is already defined"),
        ("p:", "p is already defined"),
        (".vreg p", "p is already declared in this scope"),
        ("n = 1 | .vreg n", "n is already a symbol"),
        (".vreg v7", "v7 is the name of a hardware register"),
        (".sreg vcc", "vcc is the name of a hardware register"),
        (".vreg a", "a is the prefix of registers"),
        (".vreg abs", "abs is operand syntax"),
        (".vreg r, 0", "a register count must be at least 1, not 0"),
        (".vreg r, 1, 3", "an alignment must be a power of two"),
        (".vreg r, 1 << 62", "out of registers: r needs"),
        (".vreg", "expected a name"),
        (".vreg r 2", "expected the end of the line"),
        (".end_scope", "no .scope is open here"),
        (".scope", "unterminated scope"),
        (".scope | .vreg r | .end_scope | v_mov_b32 p, r", "r is not in scope"),
        ("v_mov_b32 p, r | .vreg r", "r is not in scope"),
    ],
)
def test_invalid_use_is_one_error(body, expected):
    (error,) = collect_errors(build_block(f".vreg p | .vreg q, 2 | {body}"), "gfx942")
    assert expected in error.message and error.location.file == "<source>"


def test_running_out_lists_the_allocations():
    (error,) = collect_errors(build_block(".vreg p, 200 | v_mov_b32 v203, workitem_id_x | .vreg q, 60"), "gfx900")
    assert error.hint == "allocated: v0 workitem_id_x, v[1:200] p, v203 reserved by number"


def test_missing_register_file_is_an_error():
    assert collect_errors(".areg p", "gfx1100")[0].message == "gfx1100 has no registers for .areg"


def test_diagnostics_show_names():
    assert "value is v0" in get_error_text(".vreg value\ns_mov_b32 m0, 0, value", "gfx942")
    assert "pair (s[2:3])" in get_error_text(build_block(".sreg pair, 2 | s_mov_b32 pair, 0"), "gfx942")
    assert "did you mean value?" in get_error_text(".vreg value\nv_mov_b32 valeu, 0", "gfx942")
    assert "p is not in scope" in get_error_text(".scope\n.vreg p\n.end_scope\nv_mov_b32 p, 0", "gfx942")


def test_findings_show_names():
    body = ".sreg pair, 2 | s_load_dwordx2 pair, kernarg_ptr, 0 | s_mov_b32 m0, pair[1]"
    source = build_block(f".arg p, ptr | {body}", "waits=manual")
    assert "reads pair[1] (s5)" in get_error_text(source, "gfx942")
    assert "reads pair[1] (s5)" in check(source, "gfx942")[0].message


def test_plain_source_does_not_import_the_package():
    script = "import amdgpu_core, sys; amdgpu_core.assemble('.text\\ns_nop 0', 'gfx900'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "asm.passes" in modules and "kernel_blocks" not in modules and "kernel_abi" not in modules
