"""The inputs of `check`, its baseline, its summary and its exit status."""

import json
import pickle

import pytest
from checker.helpers import check_program
from helpers import run_amdgpu
from kernel_sources import build_kernel
from objects.test_bundles import build_bundle, build_host_file, compress_bundle

from amdgpu_core import AssemblyError, analyze, assemble, check

HAZARD = "ds_read_b32 v0, v8\nv_mov_b32 v3, v0\n"
OTHER_HAZARD = "ds_read_b32 v1, v8\nv_mov_b32 v3, v1\n"
WARNING = "s_mov_b64 s[0:1], -17\n"


def get_lines(findings):
    return [finding.effect.location.line for finding in findings]


def build_function(name, body):
    return f".type {name},@function\n{name}:\n{body}s_endpgm\n"


@pytest.mark.parametrize("wrap", [bytes, compress_bundle, build_host_file])
def test_every_code_object_of_a_container_is_checked(wrap):
    container = wrap(build_bundle({target: assemble(HAZARD, target).to_hsaco() for target in ("gfx900", "gfx1030")}))
    for options, indices in (({}, [0, 1]), ({"target": "gfx1030"}, [1]), ({"index": 0}, [0])):
        files = [finding.effect.location.file for finding in check(container, name="a", **options)]
        assert files == [f"a[{index}]" for index in indices]


def test_a_damaged_code_object_does_not_hide_the_others():
    code_object = assemble(HAZARD, "gfx900").to_hsaco()
    findings = check(build_bundle({"gfx803": code_object[:200], "gfx900": code_object}))
    assert [finding.code for finding in findings] == ["format", "wait-counter"]


def test_raw_code():
    (finding,) = check(assemble(HAZARD, "gfx900").code, "gfx900", raw=True)
    assert finding.effect.offset == 8


@pytest.mark.parametrize("function", [check, analyze])
def test_an_input_without_members_has_only_index_0(function):
    program = assemble(HAZARD, "gfx900")
    for source, raw in ((program.code, True), (HAZARD, False), (program, False)):
        assert function(source, "gfx900", raw=raw, index=0) == function(source, "gfx900", raw=raw)
        with pytest.raises(AssemblyError, match="no code object with the index 1"):
            function(source, "gfx900", raw=raw, index=1)


def test_a_program_keeps_its_name_warnings_and_wave_size():
    program = assemble(f"{WARNING}s_load_dword vcc_hi, s[0:1], 0\ns_cbranch_vccz 0", "gfx1030", wave=64, name="a.s")
    findings = check(pickle.loads(pickle.dumps(program)))
    assert [(finding.effect.location.file, finding.code) for finding in findings] == [
        ("a.s", "zero-extended"),
        ("a.s", "wait-counter"),
    ]


def test_an_assembler_warning_is_reported_as_the_assembler_does():
    (finding,) = check(WARNING, "gfx900")
    assert (finding.diagnostic,) == assemble(WARNING, "gfx900").diagnostics
    assert check_program("s_mov_b64 s[0:1], -17 ; amdgpu: allow", "gfx900") == []


def test_kernel_selects_a_function_and_its_callees():
    source = build_function("f", "s_call_b64 s[4:5], g\n") + build_function("g", HAZARD) + build_function("h", HAZARD)
    assert [finding.effect.function for finding in check(source, "gfx900", kernel="f")] == ["g"]
    with pytest.raises(AssemblyError, match="no kernel named i"):
        check(source, "gfx900", kernel="i")


@pytest.mark.parametrize(
    ("earlier", "later", "lines"),
    [
        (HAZARD, f"s_nop 0\n{HAZARD}", []),
        (HAZARD, HAZARD.replace("v8", "v8 offset:4"), []),
        (HAZARD, OTHER_HAZARD + HAZARD, [2]),
        (f"s_sleep 1\n{HAZARD}s_endpgm", f"{HAZARD}s_sleep 1\n{HAZARD}s_endpgm", [2]),
        (f"{HAZARD}s_sleep 1", f"{HAZARD}s_sleep 1\n{HAZARD}", [5]),
        (HAZARD, f".rept 2\n{HAZARD}.endr", [3]),
        (build_function("f", HAZARD), build_function("renamed", HAZARD), []),
        (build_function("f", HAZARD), build_function("f", "") + build_function("g", HAZARD), [7]),
        (build_kernel("v_mov_b32 v100, 0", next_free_vgpr=5), build_kernel("v_mov_b32 v100, 1", next_free_vgpr=5), []),
    ],
)
def test_baseline(earlier, later, lines):
    for baseline in (earlier, assemble(earlier, "gfx900", allow=["kernel-registers"]).to_hsaco()):
        assert get_lines(check(later, "gfx900", baseline=baseline)) == lines


def test_strict_fails_on_a_warning():
    for options, status in (((), 0), (("--strict",), 1)):
        result = run_amdgpu("check", "-t", "gfx900", *options, "-", stdin=WARNING)
        assert result.returncode == status and "warning:" in result.stderr


def test_summary_counts_instructions():
    source = build_function("f", f".rept 3\n{HAZARD}.endr\n")
    result = run_amdgpu("check", "-t", "gfx900", "--summary", "--json", "-", stdin=source)
    row = {"file": "<stdin>", "function": "f", "severity": "error", "code": "wait-counter", "count": 3}
    assert (result.returncode, json.loads(result.stdout), result.stderr) == (1, [row], "")
