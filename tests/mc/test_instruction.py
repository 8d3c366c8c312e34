"""MCInst values are decoded, inspected, built, modified, encoded and printed without source text."""

import pytest
from helpers import PROJECT_ROOT, collect_errors, read_vector_encodings

from amdgpu_core import assemble
from amdgpu_core.diagnostics import Lossy, Rejected
from amdgpu_core.isa.arguments import Call, Items, Modified, Named, Pending, Word
from amdgpu_core.isa.operands import Access
from amdgpu_core.isa.registers import Register
from amdgpu_core.mc.decoder import Decoder
from amdgpu_core.mc.encoder import Encoder
from amdgpu_core.registry.manager import get_registry

VECTOR_TARGETS = sorted(
    filter(read_vector_encodings, {path.stem for path in PROJECT_ROOT.glob("tests/vectors/*/*.tsv")})
)


def get_instruction_set(target, wave=None):
    return get_registry().get_instruction_set(get_registry().get_target(target).configured(wave))


def make_register(prefix, first, width=1, target="gfx900"):
    return Register(get_instruction_set(target).register_prefixes[prefix], first, width)


def decode_line(line, target="gfx900"):
    return Decoder(get_instruction_set(target)).decode_instruction(assemble(line, target).code, 0)


V0, V1, S1, S2 = (make_register(*name) for name in [("v", 0), ("v", 1), ("s", 1), ("s", 2)])
V2_3, S4_7 = make_register("v", 2, 2), make_register("s", 4, 4)


@pytest.fixture
def encoder():
    return Encoder(get_instruction_set("gfx900"))


@pytest.mark.parametrize("vector_target", VECTOR_TARGETS)
def test_decoded_arguments_rebuild_the_same_instruction(vector_target):
    processor, _, features = vector_target.partition(",")
    instruction_set = get_instruction_set(processor, 64 if "+wavefrontsize64" in features else None)
    if "+real-true16" in features:
        target = instruction_set.target.configured(settings={"real-true16": True})
        instruction_set = get_registry().get_instruction_set(target)
    decoder, encoder = Decoder(instruction_set), Encoder(instruction_set)
    for code in read_vector_encodings(vector_target):
        decoded = decoder.decode_instruction(code, 0)
        rebuilt = encoder.build_instruction(decoded.form.name, *decoded.arguments())
        assert encoder.encode_instruction(decoded) == encoder.encode_instruction(rebuilt) == rebuilt.code == code
        assert (rebuilt, rebuilt.arguments()) == (decoded, decoded.arguments())
        assert rebuilt.format_text() == decoded.format_text()


def test_instruction_must_be_within_bounds():
    decoder = Decoder(get_instruction_set("gfx900"))
    code = bytes.fromhex("ff0080be78563412")
    decoded = decoder.decode_instruction(code, 0)
    assert (decoded.form.name, decoded.bits, decoded.literal, decoded.size) == ("s_mov_b32", 0xBE8000FF, 0x12345678, 8)
    assert [decoder.decode_instruction(code, *bounds) for bounds in [(0, 4), (8,), (-4,)]] == [None] * 3


def test_arguments_by_operand_name():
    instruction = decode_line("v_add_f32_e64 v0, -v1, s2 clamp")
    arguments = [instruction.get_argument(name) for name in ("vdst", "src0", "src1", "clamp", "omod")]
    assert arguments == [V0, Modified(V1, neg=True), S2, Word("clamp"), None]
    with pytest.raises(Rejected, match="v_add_f32_e64 has no operand vdest") as raised:
        instruction.get_argument("vdest")
    assert raised.value.hint == "did you mean vdst?"


@pytest.mark.parametrize(
    ("line", "expected_reads", "expected_writes"),
    [
        ("s_addc_u32 s0, s1, 7", {"s1", "src_scc"}, {"s0", "src_scc"}),
        ("s_and_saveexec_b64 s[0:1], vcc", {"vcc", "exec"}, {"s[0:1]", "exec", "src_scc"}),
        ("v_mac_f32 v0, |v1|, v2", {"v0", "v1", "v2", "exec", "mode"}, {"v0"}),
        ("global_store_dwordx2 v[0:1], v[2:3], off", {"v[0:1]", "v[2:3]", "exec"}, set()),
    ],
)
def test_registers_include_implicit_operands(line, expected_reads, expected_writes):
    instruction = decode_line(line)
    reads, writes, both = (
        set(map(str, instruction.list_explicit_registers(access) + instruction.list_implicit_registers(access)))
        for access in Access.__members__.values()
    )
    assert (reads, writes, both) == (expected_reads, expected_writes, expected_reads | expected_writes)


@pytest.mark.parametrize(
    ("line", "expected"),
    [("s_branch 3", 12), ("s_branch -32768", -131072), ("s_branch 32767", 131068), ("s_nop 3", None)],
)
def test_branch_distance_is_signed_and_in_bytes(line, expected):
    assert decode_line(line).get_branch_distance() == expected


@pytest.mark.parametrize(
    ("mnemonic", "arguments", "expected_text"),
    [
        ("v_add_f32", [V0, S1, V1], "v_add_f32_e32 v0, s1, v1"),
        ("v_add_f32", [V0, V1, S1], "v_add_f32_e64 v0, v1, s1"),
        ("v_mov_b32", [V0, 0x3F800000], "v_mov_b32_e32 v0, 1.0"),
        ("v_mov_b32", [V0, 2.5], "v_mov_b32_e32 v0, 0x40200000"),
        ("s_mov_b32", [S1, Modified(1, lit=4)], "s_mov_b32 s1, lit(0x1)"),
        ("s_mov_b32", [S1, Word("count", 5)], "s_mov_b32 s1, 5"),
        ("s_mov_b64", [make_register("s", 0, 2), (1 << 64) - 1], "s_mov_b64 s[0:1], -1"),
        ("s_waitcnt", [Call("vmcnt", (Word("count", 2),))], "s_waitcnt vmcnt(2)"),
        ("s_endpgm", [], "s_endpgm"),
        (
            "global_load_dword",
            [V0, Items((make_register("v", 2), make_register("v", 3))), Word("off"), Word("glc"), Named("offset", -8)],
            "global_load_dword v0, v[2:3], off offset:-8 glc",
        ),
    ],
)
def test_built_instruction_equals_the_assembled_text(encoder, mnemonic, arguments, expected_text):
    instruction = encoder.build_instruction(mnemonic, *arguments)
    assert instruction.format_text() == expected_text
    assert {instruction} == {decode_line(expected_text)}


def test_register_can_be_a_flag_of_the_same_name():
    v0, s0_7 = make_register("v", 0, target="gfx90a"), make_register("s", 0, 8, "gfx90a")
    encoder, flag = Encoder(get_instruction_set("gfx90a")), make_register("a", 16, target="gfx90a")
    instruction = encoder.build_instruction("image_load", v0, v0, s0_7, Named("dmask", 1), flag)
    assert instruction == decode_line("image_load v0, v0, s[0:7] dmask:1 a16", "gfx90a")


@pytest.mark.parametrize(
    ("line", "changes", "expected_text"),
    [
        ("v_add_f32 v0, v1, v2", {"vdst": V1, "src0": 0x1234}, "v_add_f32_e32 v1, 0x1234, v2"),
        ("v_add_f32_e64 v0, v1, v2 clamp", {"clamp": None}, "v_add_f32_e64 v0, v1, v2"),
        ("ds_read_b32 v0, v1", {"offset": Named("offset", 16)}, "ds_read_b32 v0, v1 offset:16"),
        (
            "global_load_dword v0, v[2:3], off",
            {"vaddr": V1, "saddr": make_register("s", 4, 2)},
            "global_load_dword v0, v1, s[4:5]",
        ),
    ],
)
def test_replace_arguments_returns_a_new_instruction(encoder, line, changes, expected_text):
    original = decode_line(line)
    modified = encoder.replace_arguments(original, **changes)
    assert (modified.format_text(), modified) == (expected_text, decode_line(expected_text))
    assert original.arguments() == decode_line(line).arguments() != modified.arguments()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"src0": None}, "src0 takes .*, not None"),
        ({"src0": Named("mul", 2)}, "src0 takes .*, not mul:2"),
        ({"clamp": 1}, "1 is not an argument for the modifier clamp"),
        ({"clamp": Named("mul", 2)}, "mul:2 is not an argument for the modifier clamp"),
        ({"src2": V0}, "has no operand src2"),
        ({"src0": S1}, "constant bus carries 1 value, not s1 and s2"),
    ],
)
def test_invalid_replacement_is_rejected(encoder, changes, message):
    with pytest.raises(Rejected, match=message):
        encoder.replace_arguments(decode_line("v_add_f32_e64 v0, v1, s2"), **changes)


@pytest.mark.parametrize(
    ("mnemonic", "arguments"),
    [
        ("v_ad_f32", [V0]),
        ("v_fmac_f32", [V0, V1, V1]),
        ("v_add_f32", [V0, V1]),
        ("v_add_f32", [V0, V1, V1, V1]),
        ("v_add_f32", [S1, V1, V1]),
        ("v_add_f32", [V0, S1, S2]),
        ("v_add_f32", [V0, V1, V1, Word("clmap")]),
        ("v_add_f32", [V0, V1, V1, Word("clamp"), Word("clamp")]),
        ("v_mov_b32", [make_register("v", 256), V1]),
        ("s_add_u32", [S1, 1000, 2000]),
        ("buffer_load_dword", [V0, Word("off"), S4_7, 0, Named("offset", 4100)]),
        ("image_load", [V2_3, V0, make_register("s", 0, 8), Named("dmask", 7)]),
    ],
)
def test_errors_equal_those_of_the_assembler(encoder, mnemonic, arguments):
    (expected,) = collect_errors(f"{mnemonic} {', '.join(map(str, arguments))}", "gfx900")
    with pytest.raises(Rejected) as raised:
        encoder.build_instruction(mnemonic, *arguments)
    error = raised.value
    assert (error.message, error.hint, error.code) == (expected.message, expected.hint, expected.code)
    assert isinstance(error, Lossy) == (expected.code == "lossy")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([V0, Word("label")], "the argument label has no value"),
        ([V0, Pending("end - start")], "the argument end - start has no value"),
        ([V0, Modified(Word("label"), lit=4)], "src0 needs a value"),
        ([V0, 1 << 64], "0x10000000000000000 does not fit in 64 bits"),
        ([V0, make_register("v", -1)], "first=-1"),
        ([V0, make_register("v", 1, 0)], "width=0"),
        ([V0, make_register("v", 1 << 16)], "has no register v65536"),
        ([V0, make_register("v", 1, target="gfx1100")], "v1 belongs to a register file of another target"),
        ([V0, Modified(V1, neg=True, sext=True)], "invalid combination of input modifiers"),
        ([V0, Modified(Modified(V1, neg=True), neg=True)], "invalid combination of input modifiers"),
        ([V0] * 1000, "operands, not 1000"),
    ],
)
def test_unencodable_argument_is_rejected(encoder, arguments, message):
    with pytest.raises(Rejected, match=message):
        encoder.build_instruction("v_mov_b32", *arguments)
    assert encoder.build_instruction("v_mov_b32", V0, V1) == decode_line("v_mov_b32 v0, v1")


def test_source_text_is_not_an_argument(encoder):
    with pytest.raises(TypeError, match="not 'v1'"):
        encoder.build_instruction("v_mov_b32", V0, "v1")


def test_encoding_checks_rules_that_decoding_does_not(encoder):
    instruction = Decoder(encoder.instruction_set).decode_instruction(bytes.fromhex("000001d101040000"), 0)
    assert instruction.format_text() == "v_add_f32_e64 v0, s1, s2"
    with pytest.raises(Rejected, match="constant bus"):
        encoder.encode_instruction(instruction)


def test_instruction_of_another_target_is_rejected(encoder):
    with pytest.raises(ValueError, match="is for gfx1100, wave32, but the encoder is for gfx900, wave64"):
        encoder.encode_instruction(decode_line("s_nop 0", "gfx1100"))
