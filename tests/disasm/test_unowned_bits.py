"""Bits that no operand owns: `set_bits` and `clear_bits`, and the choice between LLVM 22's and 24's encodings."""

import pytest
from helpers import assemble_to_hex, collect_errors, run_amdgpu

from amdgpu_core import assemble, check, disassemble
from amdgpu_core.mc.decoder import Decoder
from amdgpu_core.mc.encoder import Encoder
from amdgpu_core.registry.manager import get_registry

ADD = "v_add_f32_e64 v0, v1, v2"
SCALED_MFMA = "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[12:19], v[0:3], v20, v21 op_sel_hi:[0,0,0]"


def disassemble_lines(code, target):
    text = disassemble(code, target, raw=True)
    assert assemble(text).code == code
    return [line.strip() for line in text.partition("\t.text\n")[2].splitlines() if line and ".p2align" not in line]


@pytest.mark.parametrize(
    ("target", "line", "set_bits", "clear_bits"),
    [
        ("gfx1250", "v_nop", [8], []),
        ("gfx1250", "v_pk_add_f32 v[2:3], v[4:5], v[6:7]", [58], [14]),
        ("gfx1030", "v_add_f32_e64 v0, 0x12345678, v2", [50, 58], []),
        ("gfx950", SCALED_MFMA, [13], [75]),
        ("gfx950", SCALED_MFMA, [], [75]),
    ],
)
def test_changed_bits_round_trip(target, line, set_bits, clear_bits):
    plain = assemble(line, target).code
    bits = int.from_bytes(plain, "little") ^ sum(1 << position for position in set_bits + clear_bits)
    lists = {"set_bits": set_bits, "clear_bits": clear_bits}
    modifiers = "".join(f" {name}:[{','.join(map(str, items))}]" for name, items in lists.items() if items)
    assert disassemble_lines(bits.to_bytes(len(plain), "little"), target) == [line + modifiers]


def test_modifiers_take_any_order_and_symbols():
    expected = "008001d101050204"
    assert assemble_to_hex(f"k = 58\n{ADD} set_bits:[k] clamp\n{ADD} clamp set_bits:[58]") == expected * 2


def test_listing_keeps_changed_bits():
    assert f"{ADD} set_bits:[58]" in run_amdgpu("asm", "-t", "gfx90a", stdin=f"{ADD} set_bits:[58]").stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{ADD} set_bits:[0]", "bit 0 is not an unowned bit"),
        (f"{ADD} set_bits:[16]", "bit 16 is not an unowned bit"),
        (f"{ADD} clear_bits:[31]", "bit 31 is not an unowned bit"),
        (f"{ADD} set_bits:[-1]", "bit -1 is not an unowned bit"),
        (f"{ADD} set_bits:[1<<62]", "is not an unowned bit"),
        (f"{ADD} set_bits:58", "takes a list of bit positions"),
        (f"{ADD} set_bits:[later]", "takes a list of bit positions"),
        (f"{ADD} set_bits:[58] set_bits:[57]", "set_bits is given twice"),
        (f"{ADD} set_bits:[58] clear_bits:[58]", "bit 58 is both set and cleared"),
        ("v_add_f32_e64 v0, v1 set_bits:[58]", "src1"),
        ("global_atomic_add v[0:1], v2, off set_bits:[16]", "with these bits, the instruction is global_atomic_add v0"),
    ],
)
def test_errors(line, message):
    assert message in collect_errors(line)[0].message


def test_encoder_keeps_changed_bits():
    registry = get_registry()
    instruction_set = registry.get_instruction_set(registry.get_target("gfx90a"))
    instruction = Decoder(instruction_set).decode_instruction(assemble(f"{ADD} set_bits:[58]", "gfx90a").code, 0)
    replaced = Encoder(instruction_set).replace_arguments(instruction, src0=1.0)
    assert replaced.format_text() == "v_add_f32_e64 v0, 1.0, v2 set_bits:[58]"


def test_majority_selects_encodings():
    old, new = (assemble(f".amdgpu_encodings {name}\n{ADD}", "gfx1201").code for name in ("llvm22", "llvm24"))
    assert disassemble_lines(new + new + old, "gfx1201") == [
        ".amdgpu_encodings llvm24",
        ADD,
        ADD,
        f"{ADD} clear_bits:[57]",
    ]
    assert disassemble_lines(old + old + new, "gfx1201") == [ADD, ADD, f"{ADD} set_bits:[57]"]


@pytest.mark.parametrize("architecture", ["amdgcn", "amdgpu12.50"])
def test_each_function_has_its_encodings(architecture):
    source = f'.amdgcn_target "{architecture}-amd-amdhsa--gfx1250"\n' + "".join(
        f".amdgpu_encodings {name}\n.type f{index},@function\nf{index}: {ADD}\n.size f{index}, 8\n"
        for index, name in enumerate(["llvm24", "llvm22", "llvm24"])
    )
    code_object = assemble(source).to_hsaco()
    text = disassemble(code_object)
    assert "_bits" not in text
    assert f'"{architecture}-amd-amdhsa--gfx1250"' in text
    assert assemble(text).to_hsaco() == code_object


def test_checker_decodes_changed_bits():
    source = f"global_load_dword v1, v[4:5], off\n{ADD} set_bits:[58]\ns_endpgm"
    (finding,) = check(source, "gfx90a")
    assert "v_add_f32 reads v1" in finding.message
