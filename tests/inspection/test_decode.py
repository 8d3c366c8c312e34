"""`decode` and `Program.symbols`."""

import pickle

import pytest
from kernel_sources import build_kernel

from amdgpu_core import AssemblyError, RegisterRange, Symbol, assemble, bundle, decode


def test_operands_and_registers():
    add, load = decode("v_add_f32 v1, -|v2|, 0.5 clamp\nglobal_load_dwordx2 v[4:5], v0, s[2:3] offset:-8", "gfx90a")
    assert (add.mnemonic, add.encoding, add.offset, load.offset) == ("v_add_f32", "VOP3", 0, 8)
    assert [(item.name, item.text) for item in add.operands] == [
        *(("vdst", "v1"), ("src0", "-|v2|"), ("src1", "0.5"), ("clamp", "clamp"))
    ]
    assert (add.operands[2].value, load.operands[-1].value) == (0.5, -8)
    assert load.writes == (RegisterRange("vgpr", 4, 2, None, "v[4:5]"),)
    assert list(map(str, load.reads)) == ["v0", "s[2:3]", "exec"]
    assert pickle.loads(pickle.dumps(add)) == add


@pytest.mark.parametrize(("wave", "expected"), [(32, "vcc_lo"), (64, "vcc")])
def test_implicit_registers_have_the_wave_size(wave, expected):
    (branch,) = decode(assemble("1: s_cbranch_vccz 1b", "gfx1030", wave=wave))
    assert (expected in map(str, branch.reads), branch.branch_target) == (True, 0)


def test_every_byte_is_returned():
    code = assemble("s_nop 1", "gfx900").code + b"\xff" * 4 + b"\x01\x02"
    instructions = decode(code, "gfx900", raw=True)
    assert list(map(str, instructions)) == ["s_nop 1", ".long 0xffffffff", ".byte 0x1, 0x2"]
    assert b"".join(item.code for item in instructions) == code


def test_selection_in_a_container():
    source = build_kernel() + build_kernel("s_nop 2", "second")
    container = bundle([assemble(source, target).to_hsaco() for target in ("gfx900", "gfx906")])
    assert [(item.function, item.text) for item in decode(container, "gfx906", kernel="sec")] == [
        *(("second", "s_nop 2"), ("second", "s_endpgm"))
    ]
    with pytest.raises(AssemblyError, match="2 matching code objects"):
        decode(container)


def test_symbols():
    source = build_kernel("s_nop 0\nloop: s_mov_b32 s0, external@abs32@lo\n.Lhidden:")
    source += ".set N, -3\n.globl tile\n.amdgpu_lds tile, 64, 16\n"
    symbols = pickle.loads(pickle.dumps(assemble(source, "gfx900"))).symbols
    assert symbols["loop"] == Symbol("loop", "label", "local", ".text", 4, 0)
    assert (symbols["N"].value, symbols["tile"].size, symbols["k"].binding) == (-3, 64, "global")
    assert {name: symbol.kind for name, symbol in symbols.items()} == {
        "k": "kernel",
        "k.kd": "object",
        "loop": "label",
        "external": "undefined",
        "N": "constant",
        "tile": "lds",
    }
