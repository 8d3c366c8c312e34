"""`diff`, and its line matching."""

import random
import re

import pytest
from helpers import PROJECT_ROOT, run_amdgpu
from kernel_sources import build_kernel, build_metadata

from amdgpu_core import AssemblyError, assemble, bundle, diff, disassemble, replace
from amdgpu_core.inspection import line_matching
from amdgpu_core.inspection.listing_text import NameFinder
from amdgpu_core.inspection.listings import NAME_PATTERN

BRANCHES = "s_cbranch_scc0 1f\nv_mov_b32 v1, 0\n1:\n" * 5
TABLE_LOAD = "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, table@rel32@lo+4\ns_addc_u32 s1, s1, table@rel32@hi+12\n"
TABLE = ".rodata\n.type table,@object\ntable: .long 1, 2\n.size table, 8\n"


def link_source(source, target="gfx900"):
    return assemble(source, target).to_hsaco()


def list_changes(old, new, target=None, **options):
    return {
        difference.name: [" ".join(line.split()) for line in difference.text.splitlines()[2:] if line[0] in "+-"]
        for difference in diff(old, new, target, **options)
    }


def test_inserted_instruction_is_one_line_in_one_kernel():
    old, new = (
        link_source(build_kernel(prefix + BRANCHES + TABLE_LOAD) + build_kernel(BRANCHES + TABLE_LOAD, "next") + TABLE)
        for prefix in ("", "s_nop 7\n")
    )
    assert list_changes(old, new) == {"k": ["+ s_nop 7"]}
    assert diff(old, new)[0].text.splitlines()[:3] == ["--- <old>: k", "+++ <new>: k", "@@ -1,6 +1,7 @@ code"]


def test_inserted_branch_renames_no_other_label():
    old, new = (link_source(build_kernel(prefix + BRANCHES)) for prefix in ("", "s_cbranch_vccz 2f\ns_nop 1\n2:\n"))
    assert list_changes(old, new) == {"k": ["+ s_cbranch_vccz .Lnew0", "+ s_nop 1", "+.Lnew0:"]}


def test_changed_branch_destination_is_reported():
    body = "s_cbranch_scc0 x\ns_cbranch_scc1 b\ns_cbranch_vccz {}\nx: s_nop 1\nb: s_nop 2"
    changes = list_changes(build_kernel(body.format("x")), build_kernel(body.format("b")), "gfx900")
    assert changes == {"k": ["- s_cbranch_vccz x", "+ s_cbranch_vccz b"]}


def test_label_names_and_unused_labels_are_ignored():
    old, new = "first: s_nop 0\nunused: s_cbranch_scc0 first", ".Lx: s_nop 0\ns_cbranch_scc0 .Lx"
    assert diff(build_kernel(old), build_kernel(new), "gfx900") == []


@pytest.mark.parametrize("name", ["gfx90a", "gfx1100"])
def test_source_equals_its_binaries_and_its_disassembly(name):
    source = (PROJECT_ROOT / f"examples/saxpy_{name}.s").read_text()
    program = assemble(source)
    for other in (program, program.to_object(), program.to_hsaco(), disassemble(program.to_hsaco())):
        assert diff(source, other) == []


def test_descriptor_metadata_resources_and_data():
    old = build_kernel() + TABLE + build_metadata()
    new = build_kernel(next_free_vgpr=128) + TABLE.replace("2", "3") + build_metadata(vgpr_count=128)
    assert list_changes(old, new, "gfx900") == {
        "k": [
            *("- .amdhsa_next_free_vgpr 8", "+ .amdhsa_next_free_vgpr 128", "- .vgpr_count: 8", "+ .vgpr_count: 128"),
            *("- allocated_vgprs: 8", "+ allocated_vgprs: 128", "- occupancy: 10", "+ occupancy: 2"),
        ],
        "table": ["- .long 0x00000001, 0x00000002", "+ .long 0x00000001, 0x00000003"],
    }


def test_added_kernel_and_kernel_selection():
    old, new = build_kernel() + build_kernel(name="same"), build_kernel(name="same") + build_kernel(name="added")
    headers = {item.name: item.text.splitlines()[:2] for item in diff(old, new, "gfx900")}
    assert headers == {"k": ["--- <old>: k", "+++ /dev/null"], "added": ["--- /dev/null", "+++ <new>: added"]}
    assert diff(old, new, "gfx900", kernel="sam") == []
    assert [item.name for item in diff(old, new, "gfx900", kernel="added")] == ["(file)", "added"]
    with pytest.raises(AssemblyError, match="no kernel named absent"):
        diff(old, new, "gfx900", kernel="absent")


def test_replaced_kernel_and_its_copied_constants_add_no_noise():
    old, new = (link_source(build_kernel(prefix + TABLE_LOAD, "kernel") + TABLE) for prefix in ("", "s_nop 7\n"))
    patched = replace(old, new, kernel="kernel")
    assert list_changes(old, patched) == list_changes(old, patched, kernel="kern") == {"kernel": ["+ s_nop 7"]}
    edited = link_source(build_kernel(TABLE_LOAD, "kernel") + TABLE.replace("2", "3"))
    assert "0x00000003" in "".join(map(str, diff(old, replace(old, edited, kernel="kernel"))))


def test_code_without_symbols_and_another_target():
    assert list_changes("s_nop 0", "s_nop 0\ns_nop 0", "gfx900") == {".text": ["+ s_nop 0"]}
    assert list(list_changes(assemble("s_nop 0", "gfx900"), assemble("s_nop 0", "gfx906"))) == ["(file)"]


def test_containers_are_paired_by_target():
    first, second = link_source(build_kernel()), link_source(build_kernel(), "gfx906")
    changed = link_source(build_kernel("s_nop 1"), "gfx906")
    expected = {"k": ["- s_nop 0", "+ s_nop 1"]}
    for new in (bundle([first, changed]), bundle([changed, first]), changed):
        assert list_changes(bundle([first, second]), new) == expected
    assert {item.target for item in diff(bundle([first, second]), bundle([first]))} == {"gfx906"}
    with pytest.raises(AssemblyError, match="no code objects in the container match the one for gfx803"):
        diff(bundle([first, second]), link_source(build_kernel(), "gfx803"))


def test_command_exit_status_and_escaped_names(tmp_path):
    (tmp_path / "old\x1b[2J.s").write_text("s_nop 0")
    same, changed = (
        run_amdgpu("diff", "old\x1b[2J.s", "-", "-t", "gfx900", stdin=text, cwd=tmp_path)
        for text in ("s_nop 0", "s_nop 1")
    )
    assert (same.returncode, same.stdout, changed.returncode) == (0, "", 1)
    assert (
        changed.stdout == "--- old\\x1b[2J.s: .text\n+++ <stdin>: .text\n@@ -1,1 +1,1 @@ code\n-\ts_nop 0\n+\ts_nop 1\n"
    )


def count_common_lines(old, new):
    lengths = [0] * (len(new) + 1)
    for line in old:
        previous = lengths[:]
        for index, other in enumerate(new):
            lengths[index + 1] = previous[index] + 1 if line == other else max(lengths[index], previous[index + 1])
    return lengths[-1]


@pytest.mark.parametrize("max_edit_count", [256, 3])
def test_matches_are_ascending_and_minimal_below_the_limit(max_edit_count, monkeypatch):
    monkeypatch.setattr(line_matching, "_MAX_EDIT_COUNT", max_edit_count)
    for rng in map(random.Random, range(200)):
        alphabet = [str(number) for number in range(rng.choice([2, 5, 30]))]
        old, new = (rng.choices(alphabet, k=rng.randrange(30)) for _ in range(2))
        pairs = line_matching.match_lines(old, new)
        assert all(old[old_index] == new[new_index] for old_index, new_index in pairs)
        assert all(list(side) == sorted(set(side)) for side in zip(*pairs, strict=True))
        assert max_edit_count == 3 or len(pairs) == count_common_lines(old, new)


def test_moved_block_beyond_the_edit_limit():
    lines = [str(number) for number in range(2000)]
    assert len(line_matching.match_lines(lines, lines[600:] + lines[:600])) == 1400


def test_name_finder_agrees_with_the_name_pattern():
    names = {b".L0", b"a", b"ab", b'"a b"', b"_1"}
    finder, fragments = NameFinder(names), [*names, *(bytes([char]) for char in b' \t\n"\\.$0@')]
    for rng in map(random.Random, range(500)):
        text = b"".join(rng.choices(fragments, k=20)) + b"\n"
        occurrences = finder.find_names(text)
        expected = [(match.start(), match[0]) for match in re.finditer(NAME_PATTERN, text) if match[0] in names]
        assert list(zip(occurrences.offsets, occurrences.names, strict=True)) == expected
        replaced_text = re.sub(NAME_PATTERN, lambda match: b"?" if match[0] in names else match[0], text)
        assert occurrences.replace_names([b"?"] * len(expected)) == replaced_text
