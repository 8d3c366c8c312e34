"""Register liveness."""

import random
import subprocess
import sys

import pytest
from analysis.helpers import build_cfg

from amdgpu_core.analysis.liveness import compute_liveness


def format_registers(cfg, mask, files=("sgpr", "vgpr")):
    unit_map, names = cfg.model.unit_map, []
    mask &= unit_map.get_file_units(files).mask
    while mask:
        registers = unit_map.get_first_range(mask)
        names.append(str(registers))
        mask &= ~unit_map.get_units([registers]).mask
    return " ".join(sorted(names))


def get_live_registers(program):
    cfg = build_cfg(program)
    return [format_registers(cfg, mask) for mask in compute_liveness(cfg)]


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("v_mov_b32 v0, s1 / v_add_f32 v4, v0, v2 / s_endpgm", ["s1 v2", "v0 v2", ""]),
        ("v_mac_f32 v0, v2, v4 / s_endpgm", ["v0 v2 v4", ""]),
        ("s_mov_b32 s1, 0 / s_mov_b64 s[4:5], s[0:1] / s_endpgm", ["s0", "s[0:1]", ""]),
        ("s_cbranch_scc0 skip / s_mov_b32 s0, 0 / skip: / s_mov_b32 s2, s0 / s_endpgm", ["s0", "", "s0", ""]),
        (
            "loop: / s_mov_b32 s0, s2 / s_mov_b32 s2, s4 / s_cbranch_scc0 loop / s_endpgm",
            ["s2 s4", "s4", "s2 s4", ""],
        ),
    ],
)
def test_live_registers(program, expected):
    assert get_live_registers(program) == expected


def test_implicit_operands_are_live():
    cfg = build_cfg("v_cmp_eq_u32 vcc, v0, v1 / s_cbranch_vccz end / end: / s_endpgm")
    assert [format_registers(cfg, mask, ["vcc"]) for mask in compute_liveness(cfg)] == ["", "vcc", ""]


def test_unknown_code_reads_every_register():
    cfg = build_cfg("v_mov_b32 v0, 0 / s_setpc_b64 s[30:31]")
    assert [format_registers(cfg, mask, ["vgpr"]) for mask in compute_liveness(cfg)] == ["v[1:255]", "v[0:255]"]


def test_an_indirect_access_reads_its_whole_file_and_kills_nothing():
    program = "s_set_gpr_idx_on s0, gpr_idx(SRC0, DST) / v_mov_b32 v0, v2 / s_set_gpr_idx_off / s_endpgm"
    assert get_live_registers(program) == ["s0 v[0:255]", "v[0:255]", "", ""]


@pytest.mark.parametrize("seed", range(10))
def test_liveness_agrees_with_a_path_search(seed):
    rng, count = random.Random(seed), 30
    # Each row has the line, the register written, the register read and the indices of the successors.
    rows = []
    for index in range(count):
        written, read, destination = rng.randrange(6), rng.randrange(6), rng.randrange(count + 1)
        if rng.random() < 0.3:
            rows.append((f"s_cbranch_scc0 label{destination}", None, None, [index + 1, destination]))
        else:
            rows.append((f"s_mov_b32 s{2 * written}, s{2 * read}", written, read, [index + 1]))
    rows.append(("s_endpgm", None, None, []))

    def is_live(register, index, visited):
        _, written, read, successors = rows[index]
        if index in visited or register in (read, written):
            return register == read
        visited.add(index)
        return any(is_live(register, successor, visited) for successor in successors)

    expected = [
        " ".join(sorted(f"s{2 * register}" for register in range(6) if is_live(register, index, set())))
        for index in range(len(rows))
    ]
    assert get_live_registers(" / ".join(f"label{index}: {row[0]}" for index, row in enumerate(rows))) == expected


def test_the_checker_does_not_import_liveness():
    script = "import sys, amdgpu_core; amdgpu_core.check('s_nop 0', 'gfx900'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "amdgpu_core.analysis.cfg" in modules and "amdgpu_core.analysis.liveness" not in modules
