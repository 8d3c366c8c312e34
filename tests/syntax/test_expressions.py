"""Numbers, expressions and symbols."""

import random
import struct

import pytest
from helpers import assemble_to_hex, assemble_with_llvm, collect_errors, requires_llvm

from amdgpu_core import assemble
from amdgpu_core.objects.elf.reader import read_object


def assemble_quads(source):
    return [value for (value,) in struct.iter_unpack("<q", assemble(source, "gfx90a").code)]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1+1<<3", 9),
        ("6+7&2", 8),
        ("8|1*3", 11),
        ("1|2&8", 0),
        ("0&&0||1", 1),
        ("3>2", -1),
        ("3<=2", 0),
        ("3<>2", -1),
        ("2==2 && 3!=4", 1),
        ("!0 + !7", 1),
        ("5 ! 1", -1),
        ("~5", -6),
        ("-9/2", -4),
        ("9/-2", -4),
        ("-9%2", -1),
        ("-1>>60", 15),
        ("1<<63", -(1 << 63)),
        ("0x7fffffffffffffff+1", -(1 << 63)),
        ("0x100000000*0x100000001", 1 << 32),
        ("18446744073709551615", -1),
        ("017 + 0b110 + 0XfF + 10ULL", 286),
        ("'a' + '\\n'", 107),
        ("[1+2]*(3)", 9),
        ("2.0", 0x4000000000000000),
        ("1e+1 >> 32", 0x40240000),
        ("max(2, -3, 7) + or(1, 8) + alignto(9, 4)", 28),
        ("1 /* one */ + /* two\n */ 2 // three", 3),
    ],
)
def test_arithmetic_matches_gnu_as(expression, value):
    assert assemble_quads(f".quad {expression}") == [value]


def generate_expression(rng, depth):
    if not depth:
        return rng.choice(["0", "1", "3", "63", "0xffffffff", "0x8000000000000000", "early", "late"])
    left, right = generate_expression(rng, depth - 1), generate_expression(rng, rng.randrange(depth))
    operator = rng.choice(["+", "-", "*", "&", "|", "^", "!", "&&", "||", "==", "!=", "<", "<=", ">", ">="])
    candidates = [f"{left} {operator} {right}", f"({left}){operator}({right})", f"{rng.choice('-~!+')}({left})"]
    candidates += [f"({left}) {rng.choice(['<<', '>>', '/', '%'])} {rng.randrange(1, 64)}"]
    return rng.choice(candidates)


@requires_llvm
@pytest.mark.parametrize("seed", range(3))
def test_random_expressions_match_llvm(seed):
    rng = random.Random(seed)
    lines = [f".quad {generate_expression(rng, rng.randrange(1, 5))}\n" for _ in range(400)]
    source = "early = -77\n" + "".join(lines) + "late = 12345\n"
    assert assemble(source, "gfx90a").code == read_object(assemble_with_llvm(source, "gfx90a")).sections[0].data


def test_assignment_is_evaluated_eagerly():
    assert assemble_quads("b = 2\na = b*3\nb = 7\n.quad a, b") == [6, 7]


def test_forward_reference_binds_to_first_definition():
    assert assemble_quads(".quad k\n.set k, 1\n.quad k\n.set k, 2\n.quad k") == [1, 1, 2]


def test_symbol_resolves_once_its_dependencies_are_defined():
    assert assemble_to_hex("a = b+1\nb = 2\nv_mov_b32 v[a], a") == assemble_to_hex("v_mov_b32 v3, 3")


def test_reassignment_invalidates_cached_operands():
    source = "".join(f"r = {n}\nv_mov_b32 v[r], v[r+1]\nds_read_b32 v0, v1 offset:r\n" for n in range(70))
    equivalent_source = "".join(f"v_mov_b32 v{n}, v{n + 1}\nds_read_b32 v0, v1 offset:{n}\n" for n in range(70))
    assert assemble_to_hex(source) == assemble_to_hex(equivalent_source)


def test_symbol_can_be_undefined_and_redefined():
    source = "x = 1\nx = NOTHING\n.ifdef x\n.quad 1\n.endif\nx = 5\n.ifdef x\n.quad x\n.endif"
    assert assemble_quads(source) == [5]


def test_label_differences():
    assert assemble_quads("a: .quad b-a, .-a\nb: .quad (b-a)/8") == [16, 8, 2]
    assert assemble_to_hex("a: s_nop 0\nb: s_movk_i32 s0, b-a") == assemble_to_hex("s_nop 0\ns_movk_i32 s0, 4")


def test_numeric_label_references():
    equivalent_source = "a: s_branch b\nb: s_branch b\ns_branch c\nc: s_branch a"
    assert assemble_to_hex("1: s_branch 2f\n2: s_branch 2b\ns_branch 2f\n2: s_branch 1b") == assemble_to_hex(
        equivalent_source
    )


def test_forward_referenced_constant_is_encoded_as_literal():
    assert assemble_to_hex("v_mov_b32 v0, k*2\nk = 3") == "ff02007e06000000"
    assert assemble_to_hex("s_mov_b32 s0, k@abs32@hi\nk = 0x700000000") == "ff0080be07000000"
    assert assemble_to_hex("s_branch k\nk = -2") == "feff82bf"


def test_predefined_version_and_register_count_symbols():
    version = ".quad .amdgcn.gfx_generation_number, .amdgcn.gfx_generation_minor, .amdgcn.gfx_generation_stepping"
    assert assemble_quads(version) == [9, 0, 10]
    instructions = "v_mov_b32 v1, s2\nv_add_f64 v[10:11], s[20:21], v[2:3]\nv_mov_b32 v3, s4\n"
    assert assemble_quads(instructions + ".quad .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr")[2:] == [12, 22]


def test_symbol_may_share_name_with_modifier_or_counter():
    assert assemble_to_hex("glc = 4\ns_load_dword s0, s[0:1] glc") == assemble_to_hex("s_load_dword s0, s[0:1], 0 glc")
    assert assemble_to_hex("offset = 4\ns_load_dword s0, s[0:1], offset") == assemble_to_hex(
        "s_load_dword s0, s[0:1], 4"
    )
    assert assemble_to_hex("vmcnt = 1\ns_waitcnt vmcnt (vmcnt)") == assemble_to_hex("s_waitcnt vmcnt(1)")


def test_assignment_resets_register_counter():
    source = "v_mov_b32 v9, 0\n.amdgcn.next_free_vgpr = 0\nv_mov_b32 v2, 0\n.quad .amdgcn.next_free_vgpr"
    assert assemble_quads(source)[1] == 3


def test_register_suffix_is_decimal_and_range_is_an_expression():
    assert assemble_to_hex("v_mov_b32 v010, v[010]\ns_mov_b64 s[010:011], 0") == assemble_to_hex(
        "v_mov_b32 v10, v8\ns_mov_b64 s[8:9], 0"
    )


def test_cached_operands_reflect_symbol_changes():
    assert assemble_to_hex("s_waitcnt vmcnt(0)\ns_waitcnt vmcnt(0), expcnt(1)\ns_waitcnt vmcnt(0), lgkmcnt(2)") == (
        "700f8cbf100f8cbf70028cbf"
    )
    source = "".join(f"n = {n}\ns_waitcnt vmcnt(n)\ns_waitcnt vmcnt(1+n)\ns_mov_b32 s0, -n\n" for n in (1, 2))
    assert assemble_to_hex(source) == assemble_to_hex(
        "".join(f"s_waitcnt vmcnt({n})\ns_waitcnt vmcnt({n + 1})\ns_mov_b32 s0, -{n}\n" for n in (1, 2))
    )
    diagnostics = assemble("s_mov_b32 m0, 0\nm0 = 1\ns_mov_b32 m0, 0", "gfx90a").diagnostics
    assert [diagnostic.location.line for diagnostic in diagnostics] == [3]


def test_label_may_share_name_with_modifier():
    assert assemble_to_hex("s_branch done\ndone: s_branch glc\nglc:") == "000082bf000082bf"


@pytest.mark.parametrize(
    ("source", "message", "code"),
    [
        (".long 1/0", "division by zero", "expression"),
        (".quad (1<<63)%-1", "overflows", "expression"),
        (".long 1<<64", "cannot shift", "lossy"),
        (".long 0x10000000000000000", "0x10000000000000000 does not fit in 64 bits", "lossy"),
        (".quad " + "9" * 100, "9" * 40 + "... does not fit in 64 bits", "lossy"),
        (".quad 1e999", "1e999 is too large for a double", "lossy"),
        (".long 'ab'", "must be 1 byte long, not 2", "syntax"),
        (".quad -1.5", "bits of a double", "lossy"),
        ("v_add_f64 v[0:1], (2*1.0), v[2:3]", "bits of a double", "lossy"),
        (".long 09", "not a number", "syntax"),
        (".long alignto(1)", "takes 2 arguments", "expression"),
        (".long alignto(1, 0)", "positive", "expression"),
        (".long (1", "expected ')'", "syntax"),
        (".long x@rel33", "specifier", "syntax"),
        ("a = b\nb = a\n.long a", "in terms of itself", "symbol"),
        ("a:\na:", "already defined", "symbol"),
        ("a:\na = 1", "already defined", "symbol"),
        (".long (1)@abs32@lo", "must follow a symbol", "syntax"),
        (".equiv a, 1\n.set a, 2", "already defined", "symbol"),
        ("v_mov_b32 v[r], 0\nr = 1", "r is not defined at this point", "undefined"),
        ("v_mov_b32 v0, tile\ntiles = 1", "tile is never defined", "undefined"),
        ("s_branch nowhere", "nowhere is never defined", "undefined"),
        ("s_branch 1f", "no label 1:", "undefined"),
        ("a: .long a*2", "not an address", "symbol"),
        ("s_branch far\n.zero 140000\nfar:", "140000 bytes away", "branch"),
        ("s_branch odd\n.byte 0\nodd:", "whole number of dwords", "lossy"),
        ("s_mov_b32 s0, k\nk = 1<<40", "does not fit", "lossy"),
        (".short k\nk = 65536", "does not fit in 16 bits", "lossy"),
        (".byte -129", "does not fit in 8 bits", "lossy"),
        ("s_add_u32 s0, j, k\nj = 100\nk = 200", "one literal", "lossy"),
    ],
)
def test_invalid_expression_reports_located_error(source, message, code):
    error = collect_errors(source)[0]
    assert message in error.message
    assert error.code == code
    assert error.location.line
