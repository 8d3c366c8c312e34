"""The Python API and its diagnostics."""

import gc
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from helpers import PROJECT_ROOT, assemble_to_hex, assemble_with_llvm, collect_errors, normalize_object, requires_llvm

from amdgpu_core import AssemblyError, assemble

EXAMPLES = sorted((PROJECT_ROOT / "examples").glob("*.s"))


def build_kernel(name, body, *settings):
    directives = "\n".join([".amdhsa_next_free_vgpr 8", ".amdhsa_next_free_sgpr 8", *settings])
    return f".text\n.p2align 8\n{name}:\n{body}\n.rodata\n.amdhsa_kernel {name}\n{directives}\n.end_amdhsa_kernel\n"


def test_assemble_frees_its_parser_without_a_garbage_collection():
    def count_parsers():
        return sum(type(item).__name__ == "AsmParser" for item in gc.get_objects())

    source = build_kernel("k", "s_endpgm\n.size k, . - k")
    gc.disable()
    try:
        initial_count = count_parsers()
        assemble(source, "gfx900")
        assert count_parsers() == initial_count
    finally:
        gc.enable()


def test_every_generation_has_an_example():
    assert {assemble(path.read_text()).target[:-2] for path in EXAMPLES} >= {"gfx7", "gfx9", "gfx10", "gfx11", "gfx12"}


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_examples_have_no_diagnostics(path):
    program = assemble(path.read_text())
    assert program.diagnostics == ()
    assert program.code in program.to_hsaco()


@requires_llvm
def test_plain_example_matches_llvm():
    path = PROJECT_ROOT / "examples/saxpy_gfx90a.s"
    program = assemble(path.read_text())
    assert normalize_object(program.to_object()) == normalize_object(
        assemble_with_llvm(path.read_text(), program.target)
    )


def test_path_as_source_raises_type_error():
    with pytest.raises(TypeError, match="Path"):
        assemble(EXAMPLES[0])


@pytest.mark.parametrize(
    ("source", "expected_message"),
    [
        ("v_mov_b32 V0, 1", "lower case: write v0"),
        ("buffer_load_dword v0, off, s[0:3], 0 GLC", "did you mean glc?"),
        (".amdhsa_next_free_vgpr 4", "move it into an .amdhsa_kernel block"),
        (".end_amdgpu_metadata", "no .amdgpu_metadata is open"),
    ],
)
def test_wrong_case_or_misplaced_directive_has_a_hint(source, expected_message):
    (error,) = collect_errors(source)
    assert expected_message in str(error)


def test_programs_and_errors_pickle():
    program = assemble(EXAMPLES[0].read_text())
    assert pickle.loads(pickle.dumps(program)).to_hsaco() == program.to_hsaco()
    with pytest.raises(AssemblyError) as raised:
        assemble("v_mov_b32 s0, 0", "gfx90a")
    assert pickle.loads(pickle.dumps(raised.value)).diagnostics == raised.value.diagnostics


@pytest.mark.parametrize("executor", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_parallel_results_match_sequential_results(executor):
    lines = "v_mov_b32 v[r], r*1000\nv_add_f32 v0, -v[r], s[r]\ns_waitcnt vmcnt(r%60)\n"
    sources = [f"r = {index}\n{lines}" * 20 for index in range(64)]
    with executor(4) as pool:
        programs = list(pool.map(assemble, sources, ["gfx906"] * len(sources)))
    assert [program.code.hex() for program in programs] == [assemble_to_hex(source, "gfx906") for source in sources]


def test_defines_are_symbols():
    assert assemble_to_hex("s_nop n\nn = n+1\ns_nop n", defines={"n": 2}) == assemble_to_hex("s_nop 2\ns_nop 3")


def test_target_directive_must_match_the_target_argument():
    source = '.amdgcn_target "amdgcn-amd-amdhsa--gfx90a:xnack-"\ns_nop 0'
    assert assemble(source).target == assemble(source, "GFX90A").target == "gfx90a:xnack-"
    assert "the source is for gfx90a:xnack-" in collect_errors(source, "gfx90a:xnack+")[0].message
    assert "the source is for gfx90a:xnack-" in collect_errors(source, "gfx942")[0].message
    assert "no target" in collect_errors("s_nop 0\ns_nop 1", None)[0].message
    assert "no target" in collect_errors("", None)[0].message
    assert "gfx90a" in collect_errors("s_nop 0", "gfx90b")[0].hint


def test_each_kernel_has_the_wave_size_of_its_descriptor():
    wave64_kernel = build_kernel("wave64", "v_cmp_eq_u32 s[0:1], v0, v1", ".amdhsa_wavefront_size32 1-1")
    wave32_kernel = build_kernel("wave32", "v_cmp_eq_u32 s1, v0, v1", ".amdhsa_wavefront_size32 1")
    expected = (
        assemble_to_hex("v_cmp_eq_u32 s[0:1], v0, v1", "gfx1030", wave=64),
        assemble_to_hex("v_cmp_eq_u32 s1, v0, v1", "gfx1030"),
    )
    assert assemble_to_hex(wave64_kernel, "gfx1030") == expected[0]
    combined_hex = assemble_to_hex(wave64_kernel + wave32_kernel, "gfx1030")
    assert (combined_hex[:16], combined_hex[512:]) == expected
    assert "has a wave32 descriptor" in collect_errors(wave32_kernel, "gfx1030", wave=64)[-1].message


def test_all_errors_are_reported_in_order():
    errors = collect_errors("s_branch nowhere\nv_mov_b32 s0, 0\ns_nop 0\nbad\n.long 1 2")
    assert [error.location.line for error in errors] == [1, 2, 4, 5]


def test_diagnostic_has_excerpt_caret_and_hint():
    (error,) = collect_errors("\n\tbuffer_load_dword v0, off, s[0:3], 0 offset:4096+4 ; far", name="gemm.s")
    assert str(error).splitlines() == [
        "gemm.s:2:39: error: offset 4100 does not fit in 12 bits [lossy]",
        "    buffer_load_dword v0, off, s[0:3], 0 offset:4096+4 ; far",
        "                                         ^~~~~~~~~~~~~",
        "  hint: the range is 0 to 4095; add the rest to the scalar offset",
    ]


@pytest.mark.parametrize(
    ("source", "target", "expected_message"),
    [
        ("s_mvo_b32 s0, 0", "gfx90a", "did you mean s_mov_b32"),
        ("s_delay_alu 0", "gfx90a", "these targets have it: gfx1100 to gfx1172"),
        ("v_mov_b32 v0, v1 row_share:1", "gfx900", "these targets have it: gfx1010"),
        ("v_accvgpr_read_b32 v0, a0", "gfx906", "these targets have it: gfx908"),
        ("s_mov_b32 null, 0", "gfx900", "these targets have it: gfx1010"),
        ("ds_read_b32 v0, v1 ofset:4", "gfx900", "did you mean offset"),
        ("v_add_f32 v0, v1", "gfx900", "src1 is missing"),
        ("v_mov_b32 v0, v1, v2", "gfx900", "too many operands"),
        ("s_mov_b32_e64 s0, 0", "gfx900", "no _e64 encoding"),
        ("#define N 3\ns_mov_b32 s0, N", "gfx900", "only .S files are preprocessed"),
    ],
)
def test_error_explains_the_cause(source, target, expected_message):
    assert expected_message in str(collect_errors(source, target)[0])


def test_allow_suppresses_a_warning():
    source = "s1 = 5\nv_mov_b32 v0, s1"
    assert [warning.code for warning in assemble(source, "gfx90a").diagnostics] == ["hidden-symbol"]
    assert assemble(source, "gfx90a", allow=["hidden-symbol"]).diagnostics == ()


def test_control_characters_in_diagnostics_are_escaped():
    assert "\x1b" not in str(collect_errors('.error "\\033[2J" ; \x1b[0m', name="\x1b[1m.s")[0])
