"""Assembling from a snapshot gives the same bytes and diagnostics as assembling with the plugins."""

import pytest
from helpers import PROJECT_ROOT

from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.asm.passes import assemble_text
from amdgpu_core.mc.snapshot.instruction_set import get_cached_instruction_set
from amdgpu_core.objects.elf.writer import build_object_chunks
from amdgpu_core.registry.manager import get_registry

KERNEL = (PROJECT_ROOT / "examples/saxpy_gfx90a.s").read_text()


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch):
    monkeypatch.setenv("AMDGPU_CACHE_DIR", "")
    monkeypatch.setattr(get_registry(), "_target_caches", {})
    get_cached_instruction_set.cache_clear()


def start_next_run(target):
    """Store the results so far, and discard every object that was restored from the snapshot."""
    updaters = get_registry().get_target_cache(target).updaters
    while updaters:
        updaters.pop()()
    get_cached_instruction_set.cache_clear()


def assemble_source(source, target, uses_snapshot=True):
    """Return the object and the diagnostics, and whether the plugins have been loaded."""
    options = AssemblerOptions(get_registry().get_target(target), uses_snapshot=uses_snapshot)
    result = assemble_text(source.encode(), "source.s", options)
    content = result.object_file and b"".join(build_object_chunks(result.object_file))
    are_plugins_loaded = not uses_snapshot or result.parser.context.instruction_set._original is not None
    return (content, result.diagnostics), are_plugins_loaded


@pytest.mark.parametrize("target", ["gfx803", "gfx942", "gfx1100", "gfx1250"])
def test_vectors_have_the_same_results_with_an_empty_a_partial_and_a_full_snapshot(target):
    texts = [path.read_text() for path in sorted(PROJECT_ROOT.glob(f"tests/vectors/*/{target}.tsv"))]
    lines = [row.split("\t")[0] for text in texts for row in text.splitlines() if row and row[0] != "#"]
    expected = [assemble_source(line, target, uses_snapshot=False)[0] for line in lines]
    for step in 2, 1, 1:
        assert [assemble_source(line, target)[0] for line in lines[::step]] == expected[::step]
        start_next_run(target)
    valid_lines = [line for line, (content, _) in zip(lines, expected, strict=True) if content]
    # Two signs, or a final comma, are checked against the operand class itself.
    valid_source = "\n".join(line for line in valid_lines if "--" not in line and not line.endswith(","))
    assert assemble_source(valid_source, target) == (assemble_source(valid_source, target, False)[0], False)


def test_kernel_with_other_registers_needs_no_plugin():
    assemble_source(KERNEL, "gfx90a")
    start_next_run("gfx90a")
    source = KERNEL.replace("s_n   = 11", "s_n   = 11\ns_group = 3")
    assert source != KERNEL
    assert assemble_source(source, "gfx90a") == (assemble_source(source, "gfx90a", False)[0], False)


@pytest.mark.parametrize(
    "source",
    [
        "v_mov_b32 v1, 0\ns_nop 0\nv_add_u32 v9, .amdgcn.next_free_vgpr, v1",
        ".cfi_startproc\n.cfi_undefined v3\n.cfi_endproc",
        "v_mov_b32 v1, --1",
        "v_mov_b32 v1, s[0:1]",
        "v_mov_b32 v1, s200",
        "buffer_load_dword v1, v[2:3], s[4:7], 0 idxen",
    ],
)
def test_result_that_the_snapshot_lacks_comes_from_the_plugins(source):
    assemble_source("v_mov_b32 v1, 0\nbuffer_load_dword v1, off, s[4:7], 0", "gfx90a")
    start_next_run("gfx90a")
    assert assemble_source(source, "gfx90a") == assemble_source(source, "gfx90a", uses_snapshot=False)


@pytest.mark.parametrize("source", [".long totalnumvgprs(3, 5)", ".long totalnumvgprs(3)"])
def test_function_call_has_the_same_result_without_the_plugins_instructions(source):
    assert assemble_source(source, "gfx90a") == (assemble_source(source, "gfx90a", uses_snapshot=False)[0], False)


def test_snapshot_past_the_size_limit_is_discarded(monkeypatch):
    assemble_source("s_nop 0", "gfx90a")
    start_next_run("gfx90a")
    assert not assemble_source("s_nop 0", "gfx90a")[1]
    monkeypatch.setattr("amdgpu_core.mc.snapshot.instruction_set._MAX_STORED_BYTES", 10_000)
    for source in KERNEL, "s_nop 0":
        assert assemble_source(source, "gfx90a")[1]
        start_next_run("gfx90a")
    assert not assemble_source("s_nop 0", "gfx90a")[1]


def test_operand_class_is_stored_once_across_runs():
    for source in "v_mov_b32 v1, s2", "v_not_b32 v1, v2":
        assemble_source(source, "gfx90a")
        start_next_run("gfx90a")
    assert not assemble_source("v_mov_b32 v1, v2\nv_not_b32 v1, s2", "gfx90a")[1]
