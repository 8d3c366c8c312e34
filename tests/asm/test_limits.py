"""Resource limits, file encodings and fuzzed sources."""

import contextlib
import random

import pytest
from helpers import PROJECT_ROOT, assemble_to_hex, collect_errors, run_amdgpu

from amdgpu_core import AssemblyError, assemble
from amdgpu_core.support import limits

EXAMPLES = sorted((PROJECT_ROOT / "examples").glob("*.s"))


@pytest.mark.parametrize(
    "source",
    [
        ".macro m\nm\nm\n.endm\nm",
        ".rept 1<<40\n.endr",
        ".rept 1<<28\ns_nop 0\n.endr",
        ".rept 1<<28\n.long \\+\n.endr",
        ".macro m a\nm \\a\\a\\a\\a\\a\\a\\a\\a\n.endm\nm 12345678",
        ".fill 1<<40, 8, 1",
        ".zero 1<<62",
        ".org 1<<40",
        ".lcomm big, 1<<40",
        ".p2align 40",
        ".long " + "(" * 5000 + "1" + ")" * 5000,
        ".long " + "-" * 5000 + "1",
        "v_mov_b32 v0, " + "[" * 5000,
        "v_mov_b32 v0, " + "abs(" * 5000,
        ".long late" + "*late" * 5000 + "\nlate = 1",
        "".join(f"a{index} = a{index + 1}*1\n" for index in range(5000)) + "a5000 = 1",
    ],
    ids=lambda source: source[:24],
)
def test_input_above_a_limit_is_rejected(source):
    (error,) = collect_errors(source)
    assert error.code == "limit"
    assert error.location.line


@pytest.mark.parametrize("line", ['.warning "a"', '.print "a"', '.error "a"', "s_branch nowhere"])
def test_repeated_diagnostic_counts_against_the_limit(line, monkeypatch):
    monkeypatch.setattr(limits, "DIAGNOSTICS", 200)
    with pytest.raises(AssemblyError) as raised:
        assemble(f".rept 200\n{line}\n.endr", "gfx90a")
    first_diagnostic, limit_error = raised.value.diagnostics
    assert first_diagnostic.location.line == limit_error.location.line == 2 and limit_error.code == "limit"


def test_suppressed_warnings_do_not_count_against_the_limit():
    source = f'.rept {limits.DIAGNOSTICS}\n.warning "a"\n.endr'
    assert assemble(source, "gfx90a", allow=["user"]).diagnostics == ()
    assert run_amdgpu("mc", "-mcpu=gfx90a", "-no-warn", "-filetype=null", stdin=source).returncode == 0


@pytest.mark.parametrize(
    "line",
    [
        "v_add_f32x{} v0, v1, v2",
        "label_{0}: s_branch label{0}",
        ".p2align{} 1",
        "ds_read_b32 v0, v1 offset{}x",
        "s_getreg_b32 s0, hwreg(HW_REG_MODE{})",
    ],
)
def test_only_the_first_errors_get_suggestions(line):
    lines = [line.format(index) for index in range(limits.SUGGESTIONS + 5)]
    diagnostics = collect_errors("\n".join(lines))
    assert [diagnostic.location.line for diagnostic in diagnostics] == list(range(1, len(lines) + 1))
    assert "did you mean" in diagnostics[0].hint and "did you mean" not in diagnostics[-1].hint
    assert "did you mean" in collect_errors(lines[-1])[0].hint


def test_errors_on_one_long_line_share_its_text():
    source = ".long " + ", ".join(f".Lmissing{index}" for index in range(2000))
    diagnostics = collect_errors(source)
    assert len(diagnostics) == 2000 and len({id(diagnostic.location.text) for diagnostic in diagnostics}) == 1
    _, excerpt, caret = str(diagnostics[1500]).splitlines()
    assert excerpt[caret.index("^") : len(caret)] == ".Lmissing1500"


def test_line_numbers_far_from_the_macro_definition():
    padding = "; \N{LATIN SMALL LETTER E WITH ACUTE}\n" * 5000
    diagnostics = collect_errors(f"{padding}.macro m\n.err\n.endm\n{padding}m\n{padding}m")
    line_numbers = [(diagnostic.location.line, diagnostic.notes[0].location.line) for diagnostic in diagnostics]
    assert line_numbers == [(5002, 10004), (5002, 15005)]


def test_recursive_include_exceeds_the_depth_limit(tmp_path):
    (tmp_path / "self.s").write_text('.include "self.s"')
    (error,) = collect_errors('.include "self.s"', include_dirs=[tmp_path])
    assert f"more than {limits.INCLUDE_DEPTH} deep" in error.message


def test_maximum_nesting_depth_is_accepted():
    depth = limits.EXPRESSION_DEPTH
    assert assemble_to_hex(".long " + "(" * depth + "1" + ")" * depth) == "01000000"
    countdown = ".macro m\nn = n-1\n.if n\nm\n.endif\n.endm\n"
    assert assemble_to_hex(f"{countdown}n = {limits.EXPANSION_DEPTH}\nm\n.long n") == "00000000"


def test_symbols_that_share_subexpressions_take_linear_time():
    source = "".join(f"a{index} = a{index + 1} + a{index + 1}\n" for index in range(60)) + ".quad a0\na60 = 1"
    assert assemble_to_hex(source) == (1 << 60).to_bytes(8, "little").hex()


def test_long_sum_with_forward_reference_is_accepted():
    assert assemble_to_hex(".long late" + "+1" * 5000 + "\nlate = 1") == (5001).to_bytes(4, "little").hex()


FILE_VARIANTS = {
    "byte-order mark": lambda text: b"\xef\xbb\xbf" + text,
    "CRLF": lambda text: text.replace(b"\n", b"\r\n"),
    "CR": lambda text: text.replace(b"\n", b"\r"),
    "no final newline": lambda text: text.rstrip(),
    "trailing blanks": lambda text: text.replace(b"\n", b" \t\n"),
    "Latin-1 comments": lambda text: b"; caf\xe9\n/* \xff */ // \x00\n" + text,
    "form feed": lambda text: b"\f\n" + text,
}


@pytest.mark.parametrize("variant", FILE_VARIANTS)
def test_encoding_and_whitespace_do_not_change_the_output(variant):
    text = EXAMPLES[0].read_bytes()
    assert assemble(FILE_VARIANTS[variant](text)).to_hsaco() == assemble(text).to_hsaco()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("s_nop 0".encode("utf-16"), "UTF-16"),
        ("s_nop\N{NO-BREAK SPACE}0".encode(), "U+00A0"),
        (b"\x7fELF\2\1", "ELF binary"),
    ],
)
def test_undecodable_source_error_names_the_cause(text, cause):
    assert cause in collect_errors(text)[0].message


FUZZ_BYTES = [*b"()[]{}|,:;\"'\\@%#-+*/<>=.\n\0\xff", *b"0123456789"]
FUZZ_TOKENS = b""".macro .endm .rept .endr .if .else .endif .altmacro .irp .irpc .exitm .section .set .org .p2align
    .size .type .comm .fill .uleb128 .amdhsa_kernel .end_amdhsa_kernel .amdgpu_metadata /* */ :: v[ s[0:1] lit( neg(
    max( 1f 1: 0x7fffffffffffffff -1 1.5 1e99 @rel32@lo . off vcc offset: \\() \\@ <a> "text" 65536""".split()


def mutate_source(rng, text):
    lines = text.splitlines(keepends=True)
    for _ in range(rng.choice((1, 2, 6))):
        index = rng.randrange(len(lines))
        line, column, mutation_index = lines[index], rng.randrange(len(lines[index]) + 1), rng.randrange(6)
        lines[index] = [
            line[:column] + bytes([rng.choice(FUZZ_BYTES)]) + line[column:],
            line[:column] + b" " + rng.choice(FUZZ_TOKENS) + b" " + line[column + rng.randrange(9) :],
            line[:column] + b"\n",
            b" ".join(rng.choices(FUZZ_TOKENS, k=rng.randrange(1, 5))) + b"\n",
            rng.choice(lines),
            b"",
        ][mutation_index]
    return b"".join(lines[: rng.choice((None, None, None, rng.randrange(len(lines))))])


@pytest.mark.parametrize("target", ["gfx700", "gfx90a", "gfx1200"])
def test_mutated_source_assembles_or_has_located_errors(target):
    path = PROJECT_ROOT / f"examples/saxpy_{target}.s"
    rng, rejected_count = random.Random(path.name), 0
    for _ in range(60):
        try:
            program = assemble(mutate_source(rng, path.read_bytes()))
        except AssemblyError as error:
            rejected_count += 1
            assert all(str(diagnostic).startswith("<source>:") for diagnostic in error.diagnostics)
        else:
            with contextlib.suppress(AssemblyError):
                assert program.to_hsaco().startswith(b"\x7fELF")
    assert rejected_count > 20
