import pytest

from amdgpu_core import assemble, check, disassemble
from amdgpu_core.conformance import Conformance


class TestConformance(Conformance):
    targets = ("acme1",)
    sample = 20


@pytest.mark.parametrize(
    ("line", "expected_hex"),
    [
        ("v_lerp_f32 v0, v1, v2, v3", "000070d6 01050e04"),
        ("v_lerp_f32_e64_dpp v0, v1, v2, v3 row_shr:1", "000070d6 fa040e04 011101ff"),
        ("v_sigmoid_f32_e32 v0, v1", "01e1007e"),
        ("v_sigmoid_f32_e64 v0, -v1", "0000f0d5 01010020"),
        ("v_sigmoid_f32_dpp v0, v1 row_shr:1", "fae0007e 011101ff"),
        ("s_getreg_b32 s0, hwreg(HW_REG_POWER_STATE)", "28f880b8"),
        ("s_sendmsg sendmsg(MSG_THROTTLE)", "0c00b6bf"),
    ],
)
def test_encoding(line, expected_hex):
    assert assemble(line, "acme1").code == bytes.fromhex(expected_hex)


def test_descriptor_fields_are_encoded_and_decoded():
    settings = [".amdhsa_inst_pref_size 200", ".amdhsa_low_power 1"]
    required = [".amdhsa_next_free_vgpr 1", ".amdhsa_next_free_sgpr 1"]
    lines = ["kernel: s_endpgm", ".rodata", ".amdhsa_kernel kernel", *required, *settings, ".end_amdhsa_kernel"]
    text = disassemble(assemble("\n".join(lines), "acme1").to_hsaco())
    assert [setting for setting in settings if setting not in text] == []


@pytest.mark.parametrize(("padding", "expected_codes"), [("s_nop 0", ["lerp-result"]), ("s_nop 1", [])])
def test_result_needs_two_wait_states(padding, expected_codes):
    findings = check(f"v_lerp_f32 v0, v1, v2, v3\n{padding}\nv_mov_b32 v4, v0\ns_endpgm", "acme1")
    assert [finding.code for finding in findings] == expected_codes
