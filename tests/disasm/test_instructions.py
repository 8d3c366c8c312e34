"""For any bytes at all, assembling the disassembly gives the same bytes."""

import random
import subprocess

import pytest
from helpers import AMDGPU_MC, LLVM_MC, build_mc_flags, read_vector_encodings, requires_llvm, run_amdgpu

from amdgpu_core import assemble, disassemble
from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.disasm.line_templates import create_text_buffer
from amdgpu_core.disasm.printer import InstructionPrinter
from amdgpu_core.mc.scanned_code import ScannedCode
from amdgpu_core.registry.manager import get_registry

RUN_OPTIONS = {"capture_output": True, "text": True, "check": False}
TARGETS = [
    *[(name, None) for name in ("gfx600", "gfx700", "gfx803", "gfx90a", "gfx950", "gfx1010", "gfx1200", "gfx1250")],
    *[("gfx1030", 64), ("gfx1100", 64)],
]


def round_trip(code, target, wave=None):
    """Disassemble `code`, assert that the text assembles to `code`, and return its lines."""
    text = disassemble(code, target, raw=True, wave=wave)
    assert assemble(text, wave=wave).to_binary() == code
    return [line.strip() for line in text.partition("\t.text\n")[2].splitlines() if line]


def flip_bit(code, position):
    return (int.from_bytes(code, "little") ^ 1 << position).to_bytes(len(code), "little")


def print_code(printer, data):
    code, text = ScannedCode(data), create_text_buffer()
    printer.scan_range(code, 0, len(data))
    printer.line_templates.write_lines(text, code, 0, len(data))
    return text.get_contents()


@pytest.mark.parametrize(("target", "wave"), TARGETS)
def test_random_words_round_trip(target, wave):
    """Sparse words, and valid instructions with one bit flipped, decode far more often than uniform random words."""
    rng = random.Random(target)
    words = [rng.getrandbits(32) & (rng.getrandbits(32) | 0xFF000000 if index % 2 else -1) for index in range(500)]
    chunks = [word.to_bytes(4, "little") for word in words]
    encodings = read_vector_encodings(target)
    for code in rng.sample(encodings, min(len(encodings), 150)):
        chunks.append(flip_bit(code, rng.randrange(8 * len(code))))
    lines = round_trip(b"".join(chunks) + rng.randbytes(rng.randrange(4)), target, wave)
    data_line_count = sum(line.startswith(".long") for line in lines)
    assert 0 < data_line_count < 0.7 * len(lines)


@pytest.mark.parametrize("target", ["gfx700", "gfx90a", "gfx1100", "gfx1200"])
def test_instructions_that_share_a_pattern_round_trip(target):
    """Only a pattern's first instruction is reassembled, but another register may overflow the bus or break a rule."""
    rng = random.Random(target)
    chunks = []
    for code in rng.choices(read_vector_encodings(target), k=60):
        chunks += [code, *(flip_bit(code, position) for position in rng.sample(range(8 * len(code)), 20))]
    round_trip(b"".join(chunks), target)


@pytest.mark.parametrize("target", ["gfx700", "gfx90a", "gfx1100", "gfx1250"])
def test_text_does_not_depend_on_cached_patterns(target):
    """A new printer reassembles each line, whereas a reused one formats it from the pattern of an earlier one."""
    rng = random.Random(target)
    codes = []
    for code in rng.choices(read_vector_encodings(target), k=25):
        codes += [code, *(flip_bit(code, position) for position in rng.sample(range(8 * len(code)), 6))]
    options = AssemblerOptions(get_registry().get_target(target))
    reused_printer = InstructionPrinter(options)
    for code in codes:
        assert print_code(reused_printer, code) == print_code(InstructionPrinter(options), code)


@pytest.mark.parametrize(
    ("target", "line", "values"),
    [
        ("gfx90a", "global_load_dword v1, v2, s[4:5] offset:{}", [8, *range(-4096, 4096, 127), 0, 1, -1, 4095]),
        ("gfx90a", "ds_read_b32 v1, v2 offset:{}", [8, 5000, 0, 1, 4095, 4096, 65535]),
        ("gfx90a", "ds_swizzle_b32 v1, v2 offset:{}", [0x8100, 0xFFFF, *range(0, 0x10000, 0x3FF)]),
        ("gfx90a", "s_movk_i32 s1, {}", [8, 5000, 0, 64, 65, 4095, 4096, 0x7FFF, 0x8000, 0xFFFF]),
        ("gfx90a", "s_sleep {}", [8, 0, 64, 65, 100, 63]),
        ("gfx1100", "v_add_nc_u32_e64 v1, {}, s2", [8, *range(-16, 65)]),
        ("gfx1200", "global_load_b32 v1, v[2:3], off offset:{}", [8, 5000, 0, -1, 4095, 4096, 2**23 - 1]),
    ],
)
def test_immediates_that_share_a_pattern_are_printed_by_their_operand_class(target, line, values):
    codes = [assemble(line.format(value), target).to_binary() for value in values]
    decoder = InstructionPrinter(AssemblerOptions(get_registry().get_target(target))).codec.get_decoder()
    instructions = [decoder.decode_instruction(code, 0) for code in codes]
    expected_texts = [instruction.form.text(instruction.bits, 0) for instruction in instructions]
    assert [instruction.format_text() for instruction in instructions] == expected_texts
    assert round_trip(b"".join(codes), target) == expected_texts


def test_literals_that_share_a_pattern_round_trip():
    """The ranges of plain literals are adjacent to values that need lit(), or are printed as negative numbers."""
    literals = [0x41, 0x40, 0x3F7FFFFF, 0x3F800000, 0x3F800001, 0xFFFFFFEF, 0xFFFFFFF0, 0x100, 0]
    code = b"".join(bytes.fromhex("ff0080be") + literal.to_bytes(4, "little") for literal in literals)
    expected_texts = [
        f"lit({literal:#x})" if literal in (0x40, 0x3F800000, 0xFFFFFFF0, 0) else hex(literal) for literal in literals
    ]
    assert round_trip(code, "gfx900") == [f"s_mov_b32 s0, {text}" for text in expected_texts]
    lines = [f"s_setreg_imm32_b32 hwreg(HW_REG_MODE), {text}" for text in ("0x100", "-1", "7", "0x101")]
    assert round_trip(assemble("\n".join(lines), "gfx900").code, "gfx900") == lines


def test_vopd_bank_conflict_is_printed_as_data():
    valid_code = assemble("v_dual_add_f32 v0, v4, v8 :: v_dual_mul_f32 v1, v5, v9", "gfx1100").code
    codes = [bytes([low_byte]) + valid_code[1:] for low_byte in range(4, 12)]
    is_data = [line.startswith(".long") for line in round_trip(b"".join(codes), "gfx1100")]
    assert is_data == [low_byte % 4 == 1 for low_byte in range(4, 12)]


def test_constant_bus_overflow_is_printed_as_data():
    valid_code = assemble("v_fma_f32 v0, s2, s2, v1", "gfx90a").to_binary()
    overflowing_code = valid_code[:4] + bytes([3]) + valid_code[5:]
    assert round_trip(valid_code + overflowing_code, "gfx90a")[1].startswith(".long")


@pytest.mark.parametrize("target", ["gfx700", "gfx900", "gfx1010", "gfx1100", "gfx1200"])
def test_vectors_disassemble_to_stable_instructions(target):
    encodings = read_vector_encodings(target)
    lines = round_trip(b"".join(encodings), target)
    instructions = [line for line in lines if not line.startswith((".L", ";"))]
    assert len(instructions) == len(encodings) > 20
    assert [line for line in instructions if line.startswith(".")] == []
    assert round_trip(assemble("\n".join(lines), target).to_binary(), target) == lines


@pytest.mark.parametrize(
    ("target", "code", "lines"),
    [
        ("gfx900", "ff0080be01000000", ["s_mov_b32 s0, lit(0x1)"]),
        ("gfx700", "000080bf0102", ["s_nop 0", ".byte 0x01, 0x02"]),
        ("gfx900", "ff0080be", [".long 0xbe8000ff"]),  # truncated literal
        (
            "gfx900",
            "000001d101030204",
            ["v_add_f32_e64 v0, v1, v1 set_bits:[58]"],
        ),
        ("gfx900", "000001d101040000", [".long 0xd1010000, 0x00000401 ; v_add_f32_e64 v0, s1, s2"]),  # bus overflow
        ("gfx900", "0000ffd200000000000081bf", [".long 0xd2ff0000, 0x00000000", "s_endpgm"]),  # an unknown opcode
        ("gfx900", "000080bffeff82bf", [".L0_0:", "s_nop 0", "s_branch .L0_0"]),
        ("gfx900", "010082bfff0080be78563412", ["s_branch .L0_0", "s_mov_b32 s0, 0x12345678", ".L0_0 = . - 4"]),
        ("gfx900", "070082bf", ["s_branch 7"]),
        ("gfx900", "", []),
    ],
)
def test_printed_lines(target, code, lines):
    assert round_trip(bytes.fromhex(code), target) == lines


def test_addresses_are_comments():
    code = bytes.fromhex("000080bfff0080be78563412fcff82bf")
    text = disassemble(code, "gfx900", raw=True, addresses=True)
    comments = [line.partition("; ")[2] for line in text.splitlines() if "; " in line]
    assert comments == ["000000: bf800000", "000004: be8000ff 12345678", "00000c: bf82fffc"]
    assert assemble(text).code == code


@requires_llvm
def test_mc_disassembly_matches_llvm():
    text = (
        "0x00,0x00,0x80,0xbf # a comment\n[0xff 0 0x80 0xbe\n0x78 0x56 0x34 0x12]\n255 255 255 255\n3,0,0x82,0xbf,1\n"
    )
    actual, expected = (
        subprocess.run(
            [*command, *build_mc_flags("gfx900"), "-disassemble", "-show-encoding"], input=text, **RUN_OPTIONS
        )
        for command in (AMDGPU_MC, [LLVM_MC])
    )
    assert (actual.returncode, actual.stdout) == (expected.returncode, expected.stdout)
    assert actual.stderr.count("warning: invalid instruction encoding") == expected.stderr.count("warning") == 2


def test_mc_rejects_invalid_byte_values():
    result = run_amdgpu("mc", "-mcpu=gfx900", "-disassemble", stdin="0x00 0x100 zz")
    assert (result.returncode, result.stdout) == (1, "")
    assert "<stdin>:1:6: error" in result.stderr and "<stdin>:1:12: error" in result.stderr
