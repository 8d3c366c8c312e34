"""`analyze`: register pressure, occupancy and loops."""

import json
import random

import pytest
from helpers import PROJECT_ROOT, run_amdgpu
from kernel_sources import build_kernel

from amdgpu_core import AssemblyError, analyze, assemble, bundle, info


def analyze_body(body, target="gfx900", **settings):
    (kernel,) = analyze(build_kernel(body.replace(" / ", "\n"), **settings), target, instructions=True)
    return kernel


def expand_ranges(ranges):
    return {index for first, last in ranges for index in range(first, last + 1)}


def get_live_at_marker(body, target="gfx900", file="vgpr", **settings):
    """Return the registers that are live before `s_nop 7`."""
    instructions = analyze_body(body, target, **settings)["instructions"]
    return expand_ranges(next(item for item in instructions if item["text"] == "s_nop 7")["live"][file])


STORE = "global_store_dword v0, v1, s[0:1]"


def test_peak_has_its_line_and_free_registers():
    kernel = analyze_body(f"v_mov_b32 v5, 1 / v_mov_b32 v3, 2 / v_add_u32 v1, v5, v3 / {STORE}")
    assert kernel["max_live"] == {"vgpr": 3, "sgpr": 2}
    assert (kernel["live_counts"]["vgpr"], kernel["offsets"]) == ([1, 2, 3, 2, 0], [0, 4, 8, 12, 20])
    peak = kernel["peaks"]["vgpr"]
    assert (peak["line"], peak["text"]) == (8, "v_add_u32_e32 v1, v5, v3")
    assert (peak["live"]["vgpr"], peak["free"]["vgpr"]) == (((0, 0), (3, 3), (5, 5)), ((1, 2), (4, 4), (6, 7)))
    assert (kernel["used"]["vgpr"], kernel["available"]["vgpr"]) == (6, 8)
    json.dumps(kernel)


@pytest.mark.parametrize(
    ("before", "after", "is_live"),
    [
        ("s_nop 0", "s_nop 0", False),
        ("s_and_saveexec_b64 s[4:5], vcc", "s_or_b64 exec, exec, s[4:5]", True),
        ("v_cmpx_eq_u32 vcc, 0, v0", "s_mov_b64 exec, -1", True),
        ("s_mov_b32 exec_hi, 0", "s_mov_b32 exec_hi, -1", True),
        # The disabled lanes are never read, except by a cross-lane instruction.
        ("s_and_saveexec_b64 s[4:5], vcc", "s_and_b64 exec, exec, s[6:7]", False),
        ("s_and_saveexec_b64 s[4:5], vcc", "v_readlane_b32 s0, v1, 5", True),
        # Every lane is enabled again before the write.
        ("s_and_saveexec_b64 s[4:5], vcc / s_or_b64 exec, exec, s[4:5]", "v_readlane_b32 s0, v1, 5", False),
        ("s_mov_b64 exec, 1 / s_mov_b32 exec_lo, -1 / s_mov_b32 exec_hi, -1", "v_readlane_b32 s0, v1, 5", False),
        ("s_mov_b64 exec, 1 / s_mov_b32 exec_lo, -1", "v_readlane_b32 s0, v1, 5", True),
        ("s_and_saveexec_b64 s[4:5], vcc / s_add_u32 s5, s0, 1 / s_mov_b64 exec, s[4:5]", "s_mov_b64 exec, -1", True),
        (
            "s_and_saveexec_b64 s[4:5], vcc / s_xor_b64 s[4:5], exec, s[4:5] / s_cbranch_execz 1f"
            " / s_and_saveexec_b64 s[6:7], s[0:1] / s_or_b64 exec, exec, s[6:7]"
            " / 1: s_andn2_saveexec_b64 s[4:5], s[4:5] / s_or_b64 exec, exec, s[4:5]",
            "v_readlane_b32 s0, v1, 5",
            False,
        ),
        (
            "s_mov_b64 s[4:5], 0 / 1: v_cmp_eq_u32 vcc, 0, v0 / s_or_b64 s[4:5], vcc, s[4:5]"
            " / s_andn2_b64 exec, exec, s[4:5] / s_cbranch_execnz 1b / s_or_b64 exec, exec, s[4:5]",
            "v_readlane_b32 s0, v1, 5",
            False,
        ),
    ],
)
def test_write_under_a_partial_mask(before, after, is_live):
    body = f"v_mov_b32 v1, 1 / s_nop 7 / {before} / v_mov_b32 v1, 2 / {after} / {STORE}"
    assert (1 in get_live_at_marker(body)) == is_live


def test_register_is_not_live_before_its_first_write():
    body = f"s_nop 7 / s_and_saveexec_b64 s[4:5], vcc / v_mov_b32 v1, 2 / s_mov_b64 exec, s[4:5] / {STORE}"
    assert get_live_at_marker(body) == {0}


@pytest.mark.parametrize(
    ("target", "write", "is_live"),
    [
        ("gfx900", "v_mov_b32_dpp v1, v0 row_shr:1", True),
        ("gfx900", "v_mov_b32_dpp v1, v0 row_shr:1 bound_ctrl:1", False),
        ("gfx900", "v_mov_b32_dpp v1, v0 row_shr:1 row_mask:0xa bound_ctrl:1", True),
        ("gfx900", "v_mov_b32_sdwa v1, v0 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE", True),
        ("gfx900", "v_mov_b32_sdwa v1, v0 dst_sel:BYTE_1 dst_unused:UNUSED_PAD", False),
        ("gfx900", "v_mad_u16 v1, v0, v0, v0 op_sel:[0,0,0,1]", True),
        ("gfx900", "v_add_f16 v1, v0, v0", False),
        ("gfx1030", "v_add_f16 v1, v0, v0", True),
        ("gfx1100", "v_add_f16 v1.h, v0.l, v0.l", True),
        ("gfx1100", "v_add_f16 v1.h, v0.l, v0.l / v_add_f16 v1.l, v0.l, v0.l", False),
    ],
)
def test_write_that_preserves_a_part(target, write, is_live):
    assert (1 in get_live_at_marker(f"v_mov_b32 v1, 1 / s_nop 7 / {write} / v_mov_b32 v2, v1", target)) == is_live


def run_program(rows, clobber_index, clobbered):
    """Run four lanes, and return what `ds_write` and `v_readlane` read. Overwrite `clobbered` at `clobber_index`."""
    masks, vgprs, trace = {"exec": 15, "s[0:1]": 5, "s[2:3]": 3, "s[4:5]": 14}, [[0] * 4 for _ in range(4)], []
    functions = {"and": int.__and__, "or": int.__or__, "xor": int.__xor__, "andn2": lambda left, right: left & ~right}
    for index, (kind, *operands) in enumerate(rows):
        for register in clobbered if index == clobber_index else ():
            vgprs[register] = [-1] * 4
        lanes = [lane for lane in range(4) if masks["exec"] >> lane & 1]
        if kind == "write":
            for lane in lanes:
                vgprs[operands[0]][lane] = index
        elif kind in ("read", "readlane"):
            trace += [vgprs[operands[0]][lane] for lane in (lanes if kind == "read" else [3])]
        elif kind == "saveexec":
            masks[operands[1]], masks["exec"] = masks["exec"], functions[operands[0]](masks[operands[2]], masks["exec"])
        else:
            masks[operands[1]] = functions[operands[0]](masks[operands[2]], masks[operands[3]])
    return trace


@pytest.mark.parametrize("seed", range(20))
def test_overwriting_the_free_registers_changes_no_result(seed):
    rng, names, rows = random.Random(seed), ["s[0:1]", "s[2:3]", "s[4:5]"], [("write", index) for index in range(4)]
    formats = {
        "write": "v_mov_b32 v{}, 1",
        "read": "ds_write_b32 v{0}, v{0}",
        "readlane": "v_readlane_b32 s7, v{}, 3",
        "saveexec": "s_{}_saveexec_b64 {}, {}",
        "bitwise": "s_{}_b64 {}, {}, {}",
    }
    for kind in rng.choices(list(formats), [8, 5, 1, 3, 4], k=40):
        function, operands = rng.choice(["and", "or", "or", "xor", "andn2"]), [*names, "exec", "exec"]
        arguments = {
            "saveexec": [function, *rng.choices(names, k=2)],
            "bitwise": [function, *rng.choices(operands, k=3)],
        }
        rows.append((kind, *arguments.get(kind, [rng.randrange(4)])))
    kernel = analyze_body("\n".join(formats[kind].format(*operands) for kind, *operands in rows), next_free_vgpr=4)
    free_sets = [expand_ranges(item["free"]["vgpr"]) for item in kernel["instructions"]]
    assert any(free_sets[4:-1])
    for index, free in enumerate(free_sets):
        assert run_program(rows, index, free) == run_program(rows, -1, ()), index


def test_subroutine_keeps_its_callers_registers_live():
    body = f"v_mov_b32 v1, 1 / v_mov_b32 v2, 1 / s_call_b64 s[4:5], 1f / {STORE} / s_endpgm"
    body += " / 1: s_nop 7 / s_setpc_b64 s[4:5]"
    assert get_live_at_marker(body) == {0, 1}
    assert get_live_at_marker(body, file="sgpr") == {0, 1, 4, 5}
    assert [block["successors"] for block in analyze_body(body)["blocks"]] == [[1, 2], [], []]


def test_unknown_jump_is_reported_and_reads_every_defined_register():
    body = "v_mov_b32 v2, 1 / s_load_dwordx2 s[4:5], s[0:1], 0 / s_nop 7 / s_setpc_b64 s[4:5]"
    assert get_live_at_marker(body) == {0, 2}
    assert not analyze_body(body)["is_complete"] and analyze_body("s_nop 0")["is_complete"]


def test_special_registers_are_listed():
    kernel = analyze_body("s_cmp_eq_u32 s0, 0 / v_cmp_eq_u32 vcc, 0, v0 / s_cbranch_scc0 1f / s_cbranch_vccz 1f / 1:")
    assert [set(item["live_special"]) for item in kernel["instructions"][1:4]] == [
        {"src_scc"},
        {"src_scc", "vcc"},
        {"vcc"},
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [("v_accvgpr_write_b32 a0, v0", (8, 24)), ("v_mov_b32 v9, 0", (32, 0))],
    ids=["separate", "aliased"],
)
def test_available_registers_in_a_unified_file(body, expected):
    available = analyze_body(body, "gfx90a", next_free_vgpr=32, accum_offset=8)["available"]
    assert (available["vgpr"], available["agpr"], available["sgpr"]) == (*expected, 10)


@pytest.mark.parametrize(
    ("target", "settings", "expected"),
    [
        ("gfx900", {"next_free_vgpr": 66}, {"occupancy": 4, "limits": {"vgprs": 64}, "excess": {"vgprs": 4}}),
        ("gfx900", {"next_free_sgpr": 100}, {"occupancy": 8, "limits": {"sgprs": 96}, "excess": {"sgprs": 16}}),
        ("gfx1100", {"next_free_vgpr": 100}, {"occupancy": 16, "limits": {"vgprs": 96}, "excess": {"vgprs": 8}}),
        ("gfx900", {}, None),
        ("gfx900", {"next_free_vgpr": 64, "group_segment_fixed_size": 65536}, None),
    ],
)
def test_next_occupancy(target, settings, expected):
    kernel = analyze_body("s_nop 0", target, **settings)
    assert kernel["next_occupancy"] == expected
    assert kernel["occupancy"] == info(assemble(build_kernel(**settings), target).to_hsaco())[0]["occupancy"]


def test_nested_loops_and_their_mix():
    kernel = analyze_body(
        "1: s_load_dword s2, s[0:1], 0 / 2: ds_read_b32 v1, v0 / s_waitcnt 0 / v_add_f32 v2, v1, v1 / s_cbranch_scc0 2b"
        " / s_cbranch_vccz 1b / 3: s_add_u32 s2, s2, 1 / s_cbranch_scc0 3b"
    )
    assert [(loop["line"], loop["parent"], loop["depth"], loop["mix"]) for loop in kernel["loops"]] == [
        (6, None, 1, {"valu": 1, "lds": 1, "smem": 1, "wait": 1, "branch": 2}),
        (7, 0, 2, {"valu": 1, "lds": 1, "wait": 1, "branch": 1}),
        (12, None, 1, {"branch": 1, "salu": 1}),
    ]
    assert [loop["max_live"]["vgpr"] for loop in kernel["loops"]] == [2, 2, 0]
    assert [block["loop"] for block in kernel["blocks"]] == [0, 1, 0, 2, None]


def test_loop_with_two_entries():
    (loop,) = analyze_body("s_cbranch_scc0 2f / 1: s_nop 0 / 2: s_nop 1 / s_cbranch_vccz 1b")["loops"]
    assert loop["instruction_count"] == 3


def test_sources_programs_and_containers_agree():
    sources = [(PROJECT_ROOT / f"examples/saxpy_{name}.s").read_text() for name in ("gfx90a", "gfx1100")]
    container = bundle([assemble(source).to_hsaco() for source in sources])
    expected = [analyze(source)[0]["live_counts"] for source in sources]
    assert [(item["index"], item["live_counts"]) for item in analyze(container)] == list(enumerate(expected))
    assert analyze(assemble(sources[1]))[0]["live_counts"] == expected[1]
    assert [item["target"] for item in analyze(container, "gfx1100", kernel="sax")] == ["gfx1100"]
    with pytest.raises(AssemblyError, match="no kernel named other"):
        analyze(sources[0], kernel="other")


def test_code_without_a_descriptor():
    (section,) = analyze(assemble("v_add_f32 v3, v1, v2", "gfx900").code, "gfx900", raw=True)
    assert (section["name"], section["max_live"]["vgpr"], section["occupancy"]) == (".text", 2, None)
    assert analyze("", "gfx900") == []


@pytest.mark.parametrize(("directive", "option"), [(".include", "--html"), (".incbin", "--dot")])
def test_a_report_does_not_replace_an_include(tmp_path, directive, option):
    (tmp_path / "k.s").write_text(f's_endpgm\n.data\n{directive} "table.inc"\n')
    (tmp_path / "table.inc").write_text(".long 1\n")
    result = run_amdgpu("analyze", "-t", "gfx90a", "k.s", option, "table.inc", cwd=tmp_path)
    assert result.returncode == 2 and "would replace an input" in result.stderr
    assert (tmp_path / "table.inc").read_text() == ".long 1\n"
