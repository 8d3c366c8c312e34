"""An assembly reuses the identifiers of an earlier one, and must not depend on what that one defined."""

import pytest

from amdgpu_core import AssemblyError, assemble
from amdgpu_core.syntax.identifiers import acquire_identifier_table, release_identifier_table

KERNEL_BLOCK = (
    ".kernel k, workgroup_size=64\n.vreg value\n.amdhsa_ieee_mode 0\nv_mov_b32 value, 0\ns_endpgm\n.end_kernel"
)


def assemble_or_list_errors(source, target):
    try:
        program = assemble(source, target)
    except AssemblyError as error:
        return error.diagnostics
    return program.to_object(), program.diagnostics


def discard_idle_tables():
    while acquire_identifier_table().identifiers:
        pass


@pytest.mark.parametrize(
    ("earlier_source", "earlier_target", "source"),
    [
        (".set count, 3\nlabel: s_nop count", "gfx942", "s_nop count"),
        ("label: s_branch label", "gfx942", "s_branch label\ns_nop 0\nlabel:"),
        (".macro s_endpgm\ns_nop 7\n.endm\ns_endpgm", "gfx942", "s_endpgm"),
        (".macro .load_tile\n.endm\n.load_tile", "gfx942", ".load_tiles"),
        (".set v1, 5\nv_mov_b32 v0, v1", "gfx942", "v_mov_b32 v0, v1"),
        ("global_load_dword v0, v[2:3], off nt", "gfx942", ".set nt, 4\ns_mov_b32 s0, nt\n.set off, 1\ns_nop off"),
        ("s_mov_b32 null, m0\nv_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v2", "gfx1100", "s_mov_b32 s0, m0"),
        ("s_mov_b32 null, 0\ns_clause 1", "gfx1100", "s_mov_b32 null, 0\ns_clause 1"),
        ("s_nop 0", "gfx1100", ".long .amdgcn.gfx_generation_number, .amdgcn.next_free_vgpr"),
        (
            '.amdgcn_target "amdgcn-amd-amdpal--gfx942"\nv_nop',
            None,
            ".set .kernel.vgpr_count, 9\n.long .kernel.vgpr_count",
        ),
        (KERNEL_BLOCK, "gfx942", ".set value, 2\nv_mov_b32 v0, value"),
        (KERNEL_BLOCK, "gfx942", ".amdhsa_ieee_mode 0"),
    ],
)
def test_result_is_independent_of_earlier_source(earlier_source, earlier_target, source):
    discard_idle_tables()
    expected = assemble_or_list_errors(source, "gfx942")
    discard_idle_tables()
    assemble(earlier_source, earlier_target)
    assert assemble_or_list_errors(source, "gfx942") == expected


def test_source_without_target_fails_after_one_with_target():
    assemble("s_endpgm", "gfx942")
    with pytest.raises(AssemblyError, match="no target is set"):
        assemble("s_endpgm")


@pytest.mark.parametrize(("identifier_count", "is_reused"), [(100, True), (20_000, False)])
def test_only_small_table_is_reused(identifier_count, is_reused):
    discard_idle_tables()
    table = acquire_identifier_table()
    for index in range(identifier_count):
        table.intern_bytes(b"label%d" % index)
    release_identifier_table(table)
    assert (acquire_identifier_table() is table) == is_reused
