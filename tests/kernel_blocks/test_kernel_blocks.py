"""Entry registers, descriptors, metadata and default transforms of kernel blocks."""

import pytest
from helpers import PROJECT_ROOT, assemble_to_hex, collect_errors
from kernel_blocks.helpers import (
    build_block,
    expand_source,
    get_allocations,
    get_settings,
    list_instructions,
    read_metadata,
)

from amdgpu_core import assemble, check, info
from amdgpu_core.objects.elf.model import STB_WEAK

# Entry registers


@pytest.mark.parametrize(
    ("target", "settings", "expected"),
    [
        ("gfx900", "", ("s[0:1]", "s[2:3]", "s5")),
        ("gfx900", ".amdhsa_user_sgpr_private_segment_buffer 1", ("s[4:5]", "s[6:7]", "s9")),
        ("gfx900", ".amdhsa_system_sgpr_private_segment_wavefront_offset 1", ("s[0:1]", "s[2:3]", "s5")),
        ("gfx900", ".amdhsa_user_sgpr_queue_ptr 1 | .amdhsa_system_sgpr_workgroup_id_y 1", ("s[0:1]", "s[4:5]", "s8")),
        ("gfx942", ".amdhsa_user_sgpr_kernarg_preload_length 3", ("s[0:1]", "s[2:3]", "s8")),
        ("gfx942", ".amdhsa_user_sgpr_count 10", ("s[0:1]", "s[2:3]", "s11")),
        ("gfx1100", "", ("s[0:1]", "s[2:3]", "s15")),  # The erratum requires 16 initialized SGPRs.
        ("gfx1100", ".amdhsa_wavefront_size32 0", ("s[0:1]", "s[2:3]", "s5")),
        ("gfx1101", "", ("s[0:1]", "s[2:3]", "s5")),
    ],
)
def test_entry_sgprs_follow_the_abi_order(target, settings, expected):
    uses = "s_mov_b64 vcc, dispatch_ptr | s_mov_b64 vcc, kernarg_ptr | s_mov_b32 m0, workgroup_id_z"
    allocations = get_allocations(build_block(f"{uses} | {settings}"), target)
    assert tuple(allocations[name] for name in ("dispatch_ptr", "kernarg_ptr", "workgroup_id_z")) == expected


@pytest.mark.parametrize(
    ("target", "options", "body", "expected"),
    [
        ("gfx900", "", "v_mov_b32 workitem_id_x, workitem_id_z", ["v_mov_b32_e32 v0, v2"]),
        ("gfx942", "", "v_mov_b32 workitem_id_x, 0", ["v_mov_b32_e32 v0, 0"]),
        (
            "gfx942",
            "",
            "v_mov_b32 workitem_id_x, workitem_id_z",
            ["v_bfe_u32 v1, v0, 20, 10", "v_bfe_u32 v0, v0, 0, 10", "v_mov_b32_e32 v0, v1"],
        ),
        ("gfx900", "", "v_mov_b32 v0, workitem_id_x", ["v_mov_b32_e32 v1, v0", "v_mov_b32_e32 v0, v1"]),
        ("gfx900", "", "s_mov_b32 s0, workgroup_id_x", ["s_mov_b32 s1, s0", "s_mov_b32 s0, s1"]),
        (
            "gfx1200",
            "",
            "s_add_co_u32 workgroup_id_x, workgroup_id_y, workgroup_id_z",
            [
                "s_mov_b32 s0, ttmp9",
                "s_and_b32 s1, ttmp7, 0xffff",
                "s_lshr_b32 s2, ttmp7, 16",
                "s_add_co_u32 s0, s1, s2",
            ],
        ),
        ("gfx803", "", ".lds tile, 4", ["s_mov_b32 m0, -1"]),
        ("gfx900", "", ".lds tile, 4", []),
    ],
)
def test_prologue(target, options, body, expected):
    assert list_instructions(build_block(body, options), target) == expected


def test_workitem_id_enables_its_dimension():
    assert get_settings(build_block("v_mov_b32 workitem_id_x, workitem_id_y"))["system_vgpr_workitem_id"] == 1


@pytest.mark.parametrize("position", [0, 1, 2])
def test_symbol_of_the_source_keeps_its_meaning(position):
    lines = ["", "", ""]
    lines[position] = "workgroup_id_y = 0x1234\n"
    source = lines[0] + build_block(lines[1] + "s_mov_b32 m0, workgroup_id_y") + lines[2]
    assert assemble_to_hex(source, "gfx900").startswith(assemble_to_hex("s_mov_b32 m0, 0x1234", "gfx900"))


def test_macro_of_the_source_keeps_its_meaning():
    source = ".macro .vreg count\ns_nop \\count\n.endm\n" + build_block(".vreg 3")
    assert list_instructions(source) == ["s_nop 3"]


# The descriptor and the metadata


def test_arguments_and_lds_are_laid_out_in_order():
    arguments = ".arg c, i8 | .arg y, ptr | .arg h, bf16 | .arg triple, 12 | .arg quad, 16, 16 | .arg k, u8"
    source = build_block(f"{arguments} | .lds first, 6 | .lds second, 8 | .lds third, 4, 256", "workgroup_size=[16, 4]")
    (kernel,) = read_metadata(source)["amdhsa.kernels"]
    assert [(item[".name"], item[".offset"], item[".size"]) for item in kernel[".args"]] == [
        *(("c", 0, 1), ("y", 8, 8), ("h", 16, 2), ("triple", 20, 12), ("quad", 32, 16), ("k", 48, 1))
    ]
    assert [item[".value_kind"] for item in kernel[".args"][:2]] == ["by_value", "global_buffer"]
    assert (kernel[".kernarg_segment_size"], kernel[".kernarg_segment_align"]) == (52, 16)
    assert (kernel[".max_flat_workgroup_size"], kernel[".reqd_workgroup_size"]) == (64, [16, 4, 1])
    assert kernel[".group_segment_fixed_size"] == 260
    assert get_allocations(source).items() >= {"first": "0", "second": "16", "third": "256"}.items()


@pytest.mark.parametrize(("target", "vgpr_count", "accum_offset"), [("gfx908", 6, None), ("gfx942", 14, 8)])
def test_agprs_are_counted(target, vgpr_count, accum_offset):
    source = build_block(".vreg p, 5 | .areg q, 6")
    (kernel,) = read_metadata(source, target)["amdhsa.kernels"]
    assert (kernel[".vgpr_count"], kernel[".agpr_count"]) == (vgpr_count, 6)
    assert get_settings(source, target).get("accum_offset") == accum_offset


@pytest.mark.parametrize(("count", "expected"), [(1, 1024), (256, 256)])
def test_default_workgroup_size_is_the_largest_that_fits(count, expected):
    (kernel,) = read_metadata(build_block(f".vreg p, {count}", ""), "gfx900")["amdhsa.kernels"]
    assert kernel[".max_flat_workgroup_size"] == expected


@pytest.mark.parametrize(("version", "expected"), [(3, [1, 0]), (4, [1, 1]), (5, [1, 2])])
def test_metadata_version_follows_the_code_object(version, expected):
    assert read_metadata(build_block(""), "gfx900", code_object_version=version)["amdhsa.version"] == expected


def test_kernels_of_one_file_are_independent():
    first = build_block(".arg p, ptr | .vreg q, 40 | s_mov_b64 exec, -1 | .amdhsa_wavefront_size32 0", name="first")
    second = build_block(".arg p, u32 | .vreg q | v_cmp_eq_u32 vcc_lo, p, workitem_id_x", name='"second one"')
    code_object = assemble(f"{first}.data\n{second}.end\nnot assembled", "gfx1100").to_hsaco()
    kernels = [(kernel["name"], kernel["wave_size"], kernel["kernarg_size"]) for kernel in info(code_object)]
    assert kernels == [("first", 64, 8), ("second one", 32, 4)]
    assert check(code_object) == []


@pytest.mark.parametrize(
    ("source", "line", "expected"),
    [
        (".kernel k\ns_endpgm", 1, "kernel k has no .end_kernel"),
        (".kernel j\ns_endpgm\n" + build_block(""), 1, "kernel j has no .end_kernel"),
        (".end_kernel", 1, "no .kernel is open here"),
        (".arg p, ptr", 1, ".arg is outside a kernel block"),
        (build_block("") + ".amdhsa_ieee_mode 0", 5, "is outside a kernel descriptor"),
        (build_block("") + "s_mov_b32 s0, workgroup_id_x", 5, "workgroup_id_x is not in scope"),
        (build_block("", "wait=manual"), 1, "unknown option wait"),
        (build_block("", "waits=none"), 1, "waits is auto or manual"),
        (build_block("", "workgroup_size=[64, 32]"), 1, "workgroup_size is 64 by 32"),
        (build_block("", "workgroup_size=0"), 1, "workgroup_size is 0"),
        (build_block(".vreg p, 256", "workgroup_size=1024"), 1, "at most 256 work-items"),
        (build_block(".arg p, float | s_mov_b32 m0, p"), 2, "unknown argument type float"),
        (build_block(".lds p, 65536 | .lds q, 1"), 3, "out of LDS: q ends at byte 65537"),
        (build_block(".amdhsa_ieee_mode 2"), 2, "is out of range"),
        (build_block(".amdhsa_ieee_mode 0 | .amdhsa_ieee_mode 1"), 3, "is set twice"),
        (build_block(".vreg p, 9 | .amdhsa_next_free_vgpr 8"), 3, "the code needs at least 9"),
        (build_block("s_mov_b32 m0, workgroup_id_x | .amdhsa_system_sgpr_workgroup_id_x 0"), 3, "workgroup_id_x needs"),
        (build_block(".arg p, ptr | .amdhsa_kernarg_size 4"), 3, ".arg needs at least 8"),
        (".kernel k\ns_endpgm\n.data\n.end_kernel", 4, "ends in another section"),
    ],
)
def test_invalid_block_is_one_located_error(source, line, expected):
    (error,) = collect_errors(source, "gfx900")
    assert expected in error.message and error.location[:2] == ("<source>", line)


def test_duplicate_kernel_is_reported_at_its_directive():
    error = collect_errors(build_block("") * 2)[0]
    assert (error.message, error.location[:2]) == ("k is already defined", ("<source>", 5))


# Transforms

LOAD = ".arg p, u32 | .sreg value | s_load_dword value, kernarg_ptr, p | s_mov_b32 m0, value"
FAR_BRANCH = "s_branch .Lend | .fill 40000, 4, 0xbf810000 | .Lend:"
DEPENDENT_PAIR = "v_add_f32 workitem_id_x, 1.0, workitem_id_x | v_add_f32 workitem_id_x, 1.0, workitem_id_x"


def test_waits_and_nops_are_inserted():
    assert list_instructions(build_block(f"{LOAD} | s_movrels_b32 value, value"))[1::2] == [
        *("s_waitcnt lgkmcnt(0)", "s_nop 0")
    ]


def test_manual_waits_are_checked():
    source = build_block(LOAD, "waits=manual")
    assert [error.code for error in collect_errors(source)] == ["wait-counter"]
    assert assemble(source, "gfx90a", allow=["wait-counter"]).diagnostics == ()


def test_delays_are_inserted_unless_manual():
    assert "s_delay_alu instid0(VALU_DEP_1)" in expand_source(build_block(DEPENDENT_PAIR), "gfx1100")
    assert "s_delay_alu" not in expand_source(build_block(DEPENDENT_PAIR, "delays=manual"), "gfx1100")


def test_plain_kernel_beside_a_block_is_neither_changed_nor_verified():
    plain = (PROJECT_ROOT / "examples/saxpy_gfx90a.s").read_text().replace("s_waitcnt vmcnt(0)", "")
    program = assemble(plain + build_block(LOAD))
    assert program.code.startswith(assemble(plain).code)
    assert [kernel["name"] for kernel in info(program.to_hsaco())] == ["saxpy", "k"]


def test_long_branch_uses_free_registers_that_the_descriptor_counts():
    source = build_block(f".sreg p, 20 | {FAR_BRANCH}")
    assert list_instructions(source)[-1] == "s_setpc_b64 s[24:25]"
    assert get_settings(source)["next_free_sgpr"] >= 26


def test_long_branch_uses_a_gap_if_the_last_register_is_taken():
    source = build_block(f".sreg p, 8 | s_mov_b32 s101, 0 | {FAR_BRANCH}")
    assert list_instructions(source)[-1] == "s_setpc_b64 s[12:13]"


def test_long_branch_without_free_registers_is_an_error_at_the_branch():
    (error,) = collect_errors(build_block(f".sreg p, 96 | {FAR_BRANCH}"))
    assert error.location.text == "s_branch .Lend" and "four adjacent scalar registers" in error.hint


def test_kernel_keeps_an_earlier_binding():
    symbols = assemble(".weak k\n" + build_block(""), "gfx900").object_file.symbols
    assert {symbol.name: symbol.binding for symbol in symbols if symbol.name} == {"k": STB_WEAK, "k.kd": STB_WEAK}


def test_debug_information_names_only_the_source():
    elf = assemble(build_block("v_mov_b32 workitem_id_x, workitem_id_y"), "gfx942", name="k.s", debug=True).to_object()
    assert b"k.s" in elf and b"<generated>" not in elf


@pytest.mark.parametrize("target", ["gfx90a", "gfx942", "gfx950"])
def test_preloading_firmware_skips_only_the_header(target):
    settings = ".amdhsa_user_sgpr_kernarg_preload_length 2 | .amdhsa_user_sgpr_kernarg_preload_offset 1"
    source = build_block(f"{settings} | .arg data, 12 | v_mov_b32 workitem_id_y, s3")
    header = assemble("s_load_dword s2, s[0:1], 4\ns_load_dword s3, s[0:1], 8\ns_waitcnt lgkmcnt(0)", target).code
    body = assemble("v_bfe_u32 v1, v0, 10, 10\nv_mov_b32 v1, s3\ns_endpgm", target).code
    padding = assemble("s_nop 0", target).code * ((256 - len(header)) // 4)
    assert assemble(source, target).code.startswith(header + padding + body)


@pytest.mark.parametrize("target", ["gfx942", "gfx1100", "gfx1200"])
def test_a_scratch_size_enables_the_private_segment(target):
    source = build_block(".amdhsa_private_segment_fixed_size 16 | scratch_store_dword off, v0, off")
    assert get_settings(source, target)["enable_private_segment"] == 1
    assert "enable_private_segment" not in get_settings(build_block(""), target)


@pytest.mark.parametrize(
    ("target", "mnemonic", "offset", "expected_offset"),
    [
        ("gfx942", "s_load_dword", 5, 4),
        ("gfx1200", "s_load_b32", 2, 0),
        ("gfx1200", "s_load_u16", 3, 2),
        ("gfx1200", "s_load_u16", 14, None),
        ("gfx1200", "s_load_i8", 15, None),
    ],
)
def test_a_misaligned_argument_load_is_an_error(target, mnemonic, offset, expected_offset):
    findings = check(build_block(f".arg data, 16 | .sreg value | {mnemonic} value, kernarg_ptr, {offset}"), target)
    expected = [] if expected_offset is None else [("error", f"{mnemonic} loads from byte {expected_offset}")]
    assert [(finding.severity, finding.message.partition(" of ")[0]) for finding in findings] == expected


def test_an_lds_load_completes_before_a_barrier_that_precedes_a_store():
    load = ".lds tile, 1024 | .vreg value | ds_read_b32 value, workitem_id_x offset:4 | s_barrier"
    source = build_block(f"{load} | ds_write_b32 workitem_id_x, workitem_id_x", "workgroup_size=256")
    assert list_instructions(source)[1:3] == ["s_waitcnt lgkmcnt(0)", "s_barrier"]
    (finding,) = check(source.replace("=256", "=256 waits=manual"), "gfx942")
    assert (finding.severity, finding.code, finding.remedy) == ("warning", "lds-race", ("s_waitcnt lgkmcnt(0)",))
    assert list_instructions(build_block(load, "workgroup_size=256"))[1:] == ["s_barrier"]


def test_check_warns_of_a_misspelled_name():
    source = build_block(".vreg value | v_mov_b32 value, valeu")
    (finding,) = check(source, "gfx942")
    assert (finding.severity, finding.code, finding.diagnostic.hint) == ("warning", "undefined", "did you mean value?")
    assert not check(f".globl valeu\n{source}", "gfx942")


@pytest.mark.parametrize("declaration", [".arg data ptr", ".lds data 64", ".vreg data, 2, 3 4"])
def test_an_invalid_declaration_has_one_error(declaration):
    assert len(collect_errors(build_block(declaration), "gfx942")) == 1


@pytest.mark.parametrize("target", ["gfx900", "gfx1100", "gfx1200", "gfx1250", "gfx1310"])
@pytest.mark.parametrize("name", ["glc", "dlc", "nv", "scale_offset"])
def test_an_argument_name_is_never_parsed_as_a_modifier(target, name):
    source = build_block(f".arg first, 8 | .arg {name}, u32 | s_load_dword s9, kernarg_ptr, {name}")
    if name in {"gfx900": ("glc", "dlc"), "gfx1100": ("glc", "dlc"), "gfx1200": ()}.get(target, ("nv", "scale_offset")):
        assert "cannot name an argument" in collect_errors(source, target)[0].message
    else:
        assert list_instructions(source, target)[-1].endswith("s9, s[0:1], 0x8")


def test_an_argument_that_is_used_as_a_register_has_a_hint():
    (error,) = collect_errors(build_block(".arg data, ptr | global_load_dword v1, v0, data"), "gfx942")
    assert error.hint.startswith("data is the offset of an argument")
