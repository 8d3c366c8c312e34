import pytest

from amdgpu_core.cli.commands import explain
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.explanation import explain_instruction
from amdgpu_core.registry.manager import get_registry


def run_explain(text, target="gfx900", wave=None):
    return explain_instruction(text, target and get_registry().get_target(target), wave, list)


@pytest.mark.parametrize(
    "text",
    ["ff0080be78563412", "ff 00 80 be 78 56 34 12", "[0xff,0x00,0x80,0xbe,0x78,0x56,0x34,0x12]", "BE8000FF 12345678"],
)
def test_common_hex_formats_are_accepted(text):
    assert run_explain(text) == run_explain("s_mov_b32 s0, 0x12345678")


@pytest.mark.parametrize(
    ("target", "text", "code"),
    [
        ("gfx900", "s_mov_b32 s0, 0x12345678", "ff0080be78563412"),
        ("gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v2", "010110ca02010200"),
    ],
)
def test_diagram_has_every_bit(target, text, code):
    rows = [line for line in run_explain(text, target).splitlines() if line.startswith("|")][1::3]
    dwords = [int(row.replace("|", "").replace(" ", ""), 2) for row in rows]
    assert b"".join(dword.to_bytes(4, "little") for dword in dwords).hex() == code


def test_mnemonic_lists_forms_and_targets():
    text = run_explain("V_ADD_F32")
    assert all(f"v_add_f32{suffix} vdst, src0" in text for suffix in ("_e32", "_e64", "_dpp", "_sdwa"))
    assert "[clamp]" in text and "gfx600" in text
    assert run_explain("v_dual_and_b32", None).endswith("gfx1200, gfx1201\n")


def test_wave_size_applies_without_a_target():
    assert run_explain("v_cmp_eq_u32", None, wave=64).partition("\n")[0].endswith(", wave64")


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        ("v_fmac_f32", "gfx900", "has no instruction"),
        ("ffffffff", "gfx900", "invalid instruction encoding for gfx900: ff ff ff ff"),
        ("label:", "gfx900", "'label:' contains no instruction"),
        ("s_nop 0", None, "requires a target"),
    ],
)
def test_invalid_input_is_rejected(text, target, message):
    with pytest.raises(Rejected, match=message):
        run_explain(text, target)


def test_assembler_warnings_are_printed(capfd):
    explain.run_explain(["s_nop", "99"], "gfx900")
    output, errors = capfd.readouterr()
    assert output.startswith("s_nop 0x63\n")
    assert "<instruction>:1:7: warning: the hardware reads only the low 4 bits of 99" in errors
