import pytest
from helpers import collect_errors, run_amdgpu
from kernel_sources import build_kernel, build_metadata, get_diagnostics

from amdgpu_core import assemble


@pytest.mark.parametrize("target", ["gfx600", "gfx700", "gfx803", "gfx900", "gfx1010", "gfx1100", "gfx1200", "gfx1250"])
def test_every_generation_checks_its_registers(target):
    assert get_diagnostics(build_kernel("v_mov_b32 v7, s7"), target) == []
    assert get_diagnostics(build_kernel("v_mov_b32 v100, 0"), target) == [
        ("error", "kernel-registers", "v_mov_b32 v100, 0")
    ]


KERNEL_DIRECTIVE = ".amdhsa_kernel k"
VIOLATIONS = [
    ("gfx900", build_kernel("v_mov_b32 v8, 0", next_free_vgpr=5), "error", "registers", "v_mov_b32 v8, 0"),
    ("gfx11-generic", build_kernel("v_mov_b32 v23, 0"), "warning", "registers", "v_mov_b32 v23, 0"),
    ("gfx1102", build_kernel("v_mov_b32 v23, 0"), "error", "registers", "v_mov_b32 v23, 0"),
    ("gfx900", build_kernel("s_mov_b32 s12, 0"), "warning", "registers", "s_mov_b32 s12, 0"),
    ("gfx900", build_kernel("s_mov_b32 s14, 0"), "error", "registers", "s_mov_b32 s14, 0"),
    ("gfx908", build_kernel("v_accvgpr_write_b32 a8, 0"), "error", "registers", "v_accvgpr_write_b32 a8, 0"),
    (
        "gfx90a",
        build_kernel("v_accvgpr_write_b32 a4, 0", accum_offset=4),
        "error",
        "registers",
        "v_accvgpr_write_b32 a4, 0",
    ),
    (
        "gfx90a",
        build_kernel("v_mov_b32 v4, 0\nv_accvgpr_write_b32 a0, 0", accum_offset=4),
        "warning",
        "registers",
        "v_mov_b32 v4, 0",
    ),
    ("gfx1030", build_kernel(next_free_vgpr=300), "error", "registers", ".amdhsa_next_free_vgpr 300"),
    ("gfx900", build_kernel(user_sgpr_count=17), "error", "registers", ".amdhsa_user_sgpr_count 17"),
    ("gfx600", build_kernel(group_segment_fixed_size=32772), "error", "lds", ".amdhsa_group_segment_fixed_size 32772"),
    ("gfx1250", build_kernel(wavefront_size32=0), "error", "wave", ".amdhsa_wavefront_size32 0"),
    ("gfx900", build_kernel(before="s_nop 0"), "error", "alignment", KERNEL_DIRECTIVE),
    ("gfx900", build_kernel(before=""), "warning", "alignment", KERNEL_DIRECTIVE),
    ("gfx900", build_kernel().replace(".p2align 6", ".p2align 6\n.long 0"), "error", "alignment", KERNEL_DIRECTIVE),
    (
        "gfx900",
        build_kernel("").replace(".text", ".data").replace("s_endpgm", ".long 0"),
        "warning",
        "symbol",
        KERNEL_DIRECTIVE,
    ),
    ("gfx900", build_kernel().replace(".globl k", "") + build_metadata(), "warning", "symbol", KERNEL_DIRECTIVE),
    ("gfx900", build_kernel() + build_kernel(name="j") + build_metadata(), "warning", "symbol", ".amdhsa_kernel j"),
    (
        "gfx900",
        build_kernel() + build_metadata() + build_metadata(name="j", symbol="j.kd"),
        "error",
        "symbol",
        ".symbol: j.kd",
    ),
    ("gfx900", build_kernel() + build_metadata() + build_metadata(), "warning", "symbol", ".name: k"),
    ("gfx900", build_kernel(kernarg_size=8) + build_metadata(), "warning", "kernarg", ".kernarg_segment_size: 16"),
    (
        "gfx900",
        build_kernel() + build_metadata((12, 8)),
        "error",
        "kernarg",
        "- {.offset: 12, .size: 8, .value_kind: by_value}",
    ),
    (
        "gfx900",
        build_kernel() + build_metadata((0, 8), (4, 4)),
        "warning",
        "kernarg",
        "- {.offset: 4, .size: 4, .value_kind: by_value}",
    ),
    ("gfx1030", build_kernel() + build_metadata(), "warning", "wave", ".wavefront_size: 64"),
    (
        "gfx900",
        build_kernel(group_segment_fixed_size=4) + build_metadata(),
        "warning",
        "lds",
        ".group_segment_fixed_size: 0",
    ),
    (
        "gfx900",
        build_kernel(private_segment_fixed_size=4) + build_metadata(),
        "warning",
        "scratch",
        ".private_segment_fixed_size: 0",
    ),
]


@pytest.mark.parametrize(("target", "source", "severity", "code", "line"), VIOLATIONS, ids=range(len(VIOLATIONS)))
def test_violation_is_located_and_can_be_allowed(target, source, severity, code, line):
    assert get_diagnostics(source, target) == [(severity, f"kernel-{code}", line)]
    assert get_diagnostics(source, target, allow=[f"kernel-{code}"]) == []


@pytest.mark.parametrize(
    ("target", "source"),
    [
        ("gfx900", build_kernel(kernarg_size=16) + build_metadata((8, 8), (0, 4))),
        ("gfx900", build_kernel() + build_kernel("v_mov_b32 v100, 0", "j", next_free_vgpr=101)),
        ("gfx900", build_kernel("v_mov_b32 v100, 0", "j", next_free_vgpr=101) + build_kernel()),
        ("gfx900", build_kernel() + ".text\n.type f,@function\nf: v_mov_b32 v100, 0"),
        ("gfx1030", build_kernel("s_mov_b32 s100, 0")),
        ("gfx900", build_kernel("v_mov_b32 v6, 0", next_free_vgpr=5)),
        ("gfx1100", build_kernel("v_mov_b32 v23, 0")),
        ("gfx900", build_kernel("s_mov_b32 s9, 0")),
        ("gfx900:xnack-", build_kernel("s_mov_b32 s12, 0")),
        ("gfx1030", build_kernel("v_mov_b32 v15, 0", wavefront_size32=0, shared_vgpr_count=1)),
        ("gfx950", build_kernel(group_segment_fixed_size=160 << 10, accum_offset=4)),
        ("gfx900", ".rodata\n.p2align 6\n.globl k.kd\n.type k.kd,@object\nk.kd: .zero 64\n" + build_metadata()),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_consistent_kernel_has_no_diagnostics(target, source):
    assert get_diagnostics(source, target) == []


def test_mc_can_allow_a_check():
    command, source = ("mc", "-mcpu=gfx900", "-filetype=null"), build_kernel("v_mov_b32 v100, 0")
    assert run_amdgpu(*command, stdin=source).returncode == 1
    assert run_amdgpu(*command, "--allow=kernel-registers", stdin=source).returncode == 0


def test_forward_referenced_setting_is_range_checked():
    (error,) = collect_errors(build_kernel(ieee_mode="n") + "n = 2", "gfx900")
    assert (error.code, error.location.text) == ("lossy", ".amdhsa_ieee_mode n")


@pytest.mark.parametrize(
    "extra_lines",
    [
        "",
        "# .group_segment_fixed_size: 4\n",
        "notes: {.group_segment_fixed_size: 4}\n",
    ],
)
def test_size_warning_ignores_other_occurrences_of_the_key(extra_lines):
    block = build_metadata(group_segment_fixed_size="  0x40").replace("---\n", f"---\n{extra_lines}")
    [warning] = assemble(build_kernel(group_segment_fixed_size=4) + block, "gfx900").diagnostics
    location = warning.location
    assert location.text[location.column - 1 :][: location.length] == "0x40"


def test_size_warning_is_located_per_kernel():
    sizes = {"a": 8, "b": 12, "c": 16}
    blocks = [
        build_metadata(name=name, symbol=f"{name}.kd", group_segment_fixed_size=size) for name, size in sizes.items()
    ]
    entries = "".join(block[block.index("  -\n") : block.index("...")] for block in blocks[1:])
    source = "".join(build_kernel(name=name) for name in sizes) + blocks[0].replace("...", f"{entries}...")
    expected = [("warning", "kernel-lds", f".group_segment_fixed_size: {size}") for size in sizes.values()]
    assert get_diagnostics(source, "gfx900") == expected
