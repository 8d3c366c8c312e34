"""Objects and code objects disassemble to source that can be edited and rebuilt."""

import os
import random
import re
import shutil
import subprocess
import sys

import pytest
from doc_examples import run_examples
from helpers import PROJECT_ROOT, assemble_with_llvm, normalize_object, requires_llvm
from kernel_sources import build_kernel

from amdgpu_core import AssemblyError, assemble, check, disassemble
from amdgpu_core.objects.code_object import CodeObject
from amdgpu_core.objects.elf.writer import write_object
from amdgpu_core.objects.kernel_summary import summarize_kernels
from amdgpu_core.support import limits

SAXPY = (PROJECT_ROOT / "examples/saxpy_gfx90a.s").read_text()
LIBRARY = """
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.macro address name, specifier
  s_getpc_b64 s[0:1]
  s_add_u32 s0, s0, \\name@\\specifier@lo+4
  s_addc_u32 s1, s1, \\name@\\specifier@hi+12
.endm
.macro kernel name
  .pushsection .rodata
  .p2align 6
  .amdhsa_kernel \\name
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
  .end_amdhsa_kernel
  .popsection
.endm
.type helper, @function
helper:
  address .Lsecond_entry, rel32
  s_setpc_b64 s[30:31]
.size helper, . - helper
.irp name, first, second
  .globl \\name
  .type \\name, @function
.endr
.p2align 8
first:
  address helper, rel32
  address pointers, gotpcrel32
  s_cbranch_scc0 .Lend
  s_getpc_b64 s[0:1]
  s_add_i32 s2, .Lend, 4
  s_add_u32 s0, s0, s2
  s_addc_u32 s1, s1, 0
.Lend:
  s_endpgm
.size first, . - first
.p2align 8
second:
  address zeros, rel32
  s_endpgm
.size second, . - second
kernel first
kernel second
.macro object name, size
  .type \\name, @object
  .size \\name, \\size
  \\name:
.endm
.rodata
object table, 8
  .long 1
.Lsecond_entry:
  .long 2
.data
.p2align 3
.globl pointers
object pointers, 16
  .quad table, helper
.bss
object zeros, 4096
  .zero 4096
.set answer, 42
"""


def summarize_object(elf):
    """Return the contents of a code object that do not depend on its section addresses."""
    code_object = CodeObject(elf)
    kernels = {kernel.name: kernel.descriptor[:16] + kernel.descriptor[24:] for kernel in code_object.kernels}
    symbols = {
        (symbol.name, symbol.value, symbol.size, symbol.binding, symbol.kind, symbol.visibility)
        for symbol in code_object.symbols
        if symbol.name and symbol.name != "_DYNAMIC"
    }
    return (code_object.header, kernels, list(code_object.elf.iterate_notes()), symbols)


def remove_section_addresses(source):
    """Also remove the GOT, so that the linker lays the source out as it does the original."""
    return re.sub(r"(?m)^\t\.section \.got,.*\n(.+\n)*|^\t\.section_address.*\n", "", source)


def insert_nops(source):
    return re.sub(r"(?m)^\s*s_cbranch.*\n", lambda branch: branch[0] + "s_nop 1\n" * 70, source)


@pytest.mark.parametrize("path", sorted(PROJECT_ROOT.glob("examples/*.s")), ids=lambda path: path.stem)
def test_examples_round_trip(path):
    program = assemble(path.read_text())
    text = disassemble(program.to_hsaco())
    name = path.stem.partition("_")[0]
    assert f".amdhsa_kernel {name}" in text and f".name: {name}" in text and ".long" not in text
    rebuilt = assemble(text)
    assert not rebuilt.diagnostics
    assert (rebuilt.code, summarize_object(rebuilt.to_hsaco())) == (program.code, summarize_object(program.to_hsaco()))


@pytest.mark.parametrize("method_name", ["to_object", "to_hsaco"])
def test_inserted_instructions_update_references(method_name):
    """An edit of the disassembly produces the same code as that edit of the original source."""
    text = remove_section_addresses(disassemble(getattr(assemble(LIBRARY), method_name)()))
    assert "helper@rel32@lo-.L" in text and "pointers@gotpcrel32@hi-.L" in text and ".quad table" in text
    actual, expected = assemble(insert_nops(text)), assemble(insert_nops(LIBRARY))
    assert actual.code == expected.code != assemble(LIBRARY).code
    assert summarize_object(actual.to_hsaco()) == summarize_object(expected.to_hsaco())


@requires_llvm
def test_llvm_object_round_trips():
    extra = ".text\ns_mov_b32 s0, outside@abs32@lo\ns_branch first\n.long outside\n.comm shared, 8, 4\n.weak maybe\n"
    extra += ".amdgpu_lds local, 64, 16\ns_mov_b32 s0, local@abs32@lo\n"
    extra += '.section .text.f,"axG",@progbits,f,comdat\nf: s_nop 0\n'
    original = assemble_with_llvm(LIBRARY.replace("s_add_i32 s2, .Lend, 4", "s_nop 0") + extra, "gfx900")
    assert normalize_object(assemble(disassemble(original)).to_object()) == normalize_object(original)


@requires_llvm
@pytest.mark.skipif(not shutil.which("ld.lld-22"), reason="ld.lld-22 is not installed")
def test_lld_code_object_can_be_edited(tmp_path):
    (tmp_path / "in.o").write_bytes(assemble_with_llvm(LIBRARY, "gfx900", "-g"))
    subprocess.run(["ld.lld-22", "-shared", "--build-id", "in.o", "-o", "in.so"], cwd=tmp_path, check=True)
    text = disassemble((tmp_path / "in.so").read_bytes())
    assert re.search(r"; Omitted.*\.debug_line", text)
    assert assemble(insert_nops(remove_section_addresses(text))).code == assemble(insert_nops(LIBRARY)).code


@pytest.mark.parametrize(
    ("kernel", "dependencies"),
    [("first", {"helper", "table", "pointers"}), ("second", {"zeros"})],
    ids=["first", "second"],
)
def test_selected_kernel_includes_its_dependencies(kernel, dependencies):
    text = disassemble(assemble(LIBRARY).to_hsaco(), kernel=kernel)
    names = {symbol[0] for symbol in summarize_object(assemble(text).to_hsaco())[-1]}
    assert names == {kernel, f"{kernel}.kd", *dependencies}


@pytest.mark.parametrize("target", ["gfx1030", "gfx1100", "gfx1200"])
@pytest.mark.parametrize("trailer", ["", ".text\n.byte 7\n"], ids=["aligned", "unaligned"])
def test_selected_kernel_has_end_padding(target, trailer):
    source = build_kernel(name="first") + trailer + build_kernel(name="last") + ".text\n.fill 96, 4, 0xbf9f0000"
    code_object = assemble(source, target).to_hsaco()
    for kernel in ("first", "last"):
        findings = check(disassemble(code_object, kernel=kernel))
        assert [finding.code for finding in findings] == ["kernel-metadata"]


def test_kernel_with_untyped_local_label_is_found():
    source = build_kernel().replace(".globl k", "").replace(".type k,@function", "")
    code_object = CodeObject(assemble(source, "gfx900").to_object())
    assert [kernel.name for kernel in code_object.kernels] == ["k"]


def test_selected_kernel_omits_other_metadata():
    prefix, entry = SAXPY.split("amdhsa.kernels:\n")
    entry = entry.partition("...")[0]
    other_kernel = (
        re.sub(r"\.amdgcn_target.*|\.amdgpu_metadata(?s:.*)", "", prefix)
        .replace("saxpy", "other")
        .replace(".Ld", ".Lo")
    )
    source = (
        f"{prefix}amdhsa.kernels:\n{entry}{entry.replace('saxpy', 'other')}...\n.end_amdgpu_metadata\n{other_kernel}"
    )
    text = disassemble(assemble(source).to_hsaco(), kernel="other")
    assert "saxpy" not in text and ".name: other" in text
    with pytest.raises(AssemblyError, match="did you mean other"):
        disassemble(assemble(source).to_hsaco(), kernel="othre")


def test_wave_size_is_per_kernel():
    kernel = ".text\n.globl {0}\n.p2align 8\n{0}: v_cmp_eq_u32 {1}, v0, v1\n.rodata\n.amdhsa_kernel {0}\n"
    kernel += ".amdhsa_next_free_vgpr 2\n.amdhsa_next_free_sgpr 0\n.amdhsa_wavefront_size32 {2}\n.end_amdhsa_kernel\n"
    program = assemble(
        ".rodata\n.p2align 6\n" + kernel.format("a", "vcc", 0) + kernel.format("b", "vcc_lo", 1), "gfx1030"
    )
    text = disassemble(program.to_hsaco())
    assert re.findall(r"v_cmp_eq_u32_e32 (\w+)", text) == ["vcc", "vcc_lo"]
    assert assemble(text).code == program.code
    with pytest.raises(AssemblyError, match="wave64 kernel"):
        disassemble(program.to_hsaco(), wave=32)


VERSION_2 = """
.hsa_code_object_version 2,1
.hsa_code_object_isa
.globl k
.p2align 8
.amdgpu_hsa_kernel k
k:
.amd_kernel_code_t
  is_ptr64 = 1
  kernarg_segment_byte_size = 8
.end_amd_kernel_code_t
  v_add_u32 v0, v0, v1
  s_endpgm
.amd_amdgpu_hsa_metadata
Version: [1, 0]
Kernels:
- Name: k
  SymbolName: k
  Args: [{Name: out, Size: 8, Align: 8, ValueKind: GlobalBuffer}]
  CodeProps: {KernargSegmentSize: 8, GroupSegmentFixedSize: 0, PrivateSegmentFixedSize: 0, KernargSegmentAlign: 8,
              WavefrontSize: 64}
.end_amd_amdgpu_hsa_metadata
"""
PAL = '.amdgcn_target "amdgcn-amd-amdpal--gfx900"\ns_endpgm\n'


@pytest.mark.parametrize(
    ("source", "options", "expected_fragments"),
    [
        (VERSION_2, {"target": "gfx900"}, [".amd_kernel_code_t", ".hsa_code_object_isa", "Name: out", "v_add_u32"]),
        (SAXPY, {"code_object_version": 3}, [".amdhsa_code_object_version 3", ".amdhsa_kernel"]),
        (SAXPY.replace('gfx90a"', 'gfx90a:sramecc+:xnack-"'), {"code_object_version": 4}, ["sramecc+:xnack-"]),
        (PAL + ".amd_amdgpu_pal_metadata 0x2c0a, 1", {}, ["amdpal"]),
        (PAL + ".amdgpu_pal_metadata\namdpal.version: [2, 6]\n.end_amdgpu_pal_metadata", {}, ["amdpal.version"]),
    ],
    ids=["v2", "v3", "v4", "PAL registers", "PAL"],
)
def test_other_versions_and_os_abis_round_trip(source, options, expected_fragments):
    program = assemble(source, **options)
    text = disassemble(program.to_object())
    assert [fragment for fragment in expected_fragments if fragment not in text] == []
    assert normalize_object(assemble(text).to_object()) == normalize_object(program.to_object())


def test_reserved_descriptor_bits_are_printed_as_a_directive():
    original = bytearray(assemble(LIBRARY).to_hsaco())
    original[original.index(CodeObject(bytes(original)).kernels[1].descriptor) + 30] = 1
    text = disassemble(bytes(original))
    assert ".amdhsa_kernel second" in text and ".amdhsa_reserved_at_28 0x10000\n" in text
    assert summarize_object(assemble(text).to_hsaco())[1] == summarize_object(bytes(original))[1]


@pytest.mark.parametrize(
    "name", ['a"b\\c', "x\n.long 1", "\x1b[2J", "é\udcff", "v1", "vcc", "1f", ".L0_0", "a b;c", "."]
)
def test_unusual_symbol_names_are_escaped(name):
    object_file = assemble(LIBRARY).object_file
    for symbol in object_file.symbols:
        symbol.name = name if symbol.name in ("helper", "table") else symbol.name
    text = disassemble(write_object(object_file))
    assert re.fullmatch(r"[\t\n -~]*", text)
    rebuilt = assemble(text)
    assert rebuilt.code == assemble(LIBRARY).code
    assert name.startswith(".") or name in {symbol.name for symbol in rebuilt.object_file.symbols}


@pytest.mark.parametrize("method_name", ["to_object", "to_hsaco"])
def test_corrupted_file_yields_error_or_ascii_source(method_name):
    original = getattr(
        assemble(LIBRARY + SAXPY[SAXPY.index(".amdgpu_metadata") :].replace("saxpy", "first")), method_name
    )()
    rng, error_count = random.Random(method_name), 0
    nonzero_offsets = [offset for offset, byte in enumerate(original) if byte]
    for trial in range(200):
        data = bytearray(original[: rng.randrange(len(original))] if trial % 20 == 0 else original)
        for offset in rng.sample(nonzero_offsets, rng.randint(1, 3)):
            offset = min(offset + rng.randrange(4), len(data) - 1)
            data[offset : offset + 1] = bytes([rng.choice([0, 0x80, 0xFF, rng.randrange(256)])])
        try:
            assert re.fullmatch(r"[\t\n -~]*", disassemble(bytes(data)))
        except AssemblyError as error:
            error_count += 1
            assert error.diagnostics[0].location.file == "<bytes>"
    assert 10 < error_count < 190


def test_kernel_summary_reports_resources():
    source = SAXPY.replace("vgpr .amdgcn.next_free_vgpr", "vgpr 100\n.amdhsa_group_segment_fixed_size 30000")
    source = source.replace(".group_segment_fixed_size: 0", ".group_segment_fixed_size: 30000")
    (kernel,) = summarize_kernels(CodeObject(assemble(source).to_hsaco()))
    assert (kernel["allocated_vgprs"], kernel["vgprs"], kernel["lds_size"], kernel["occupancy"]) == (104, 4, 30000, 2)
    assert kernel["occupancy_limits"] == {"hardware": 8, "vgprs": 4, "sgprs": 25, "lds": 2, "workgroup": 4}
    assert kernel["arguments"][3] == {"name": "a", "type": None, "kind": "by_value", "offset": 24, "size": 4}


def test_manual_examples(tmp_path):
    shutil.copytree(PROJECT_ROOT / "examples", tmp_path / "examples")
    assert run_examples("disassembly.md", tmp_path)


def test_output_size_is_limited_for_long_names(monkeypatch):
    monkeypatch.setattr(limits, "SOURCE_GROWTH", 1)
    object_file = assemble("a:\n.rept 300\ns_branch a\n.endr", "gfx900").object_file
    object_file.symbols[-1].name = "a" * 5000
    with pytest.raises(AssemblyError, match="limit"):
        disassemble(write_object(object_file))


def test_arguments_beyond_kernarg_size_rebuild_with_a_warning():
    source = SAXPY.replace("segment_size: 32", "segment_size: 28").replace("kernarg_size 32", "kernarg_size 0")
    rebuilt = assemble(disassemble(assemble(source, allow=["kernel-kernarg"]).to_hsaco()))
    assert [(diagnostic.severity, diagnostic.code) for diagnostic in rebuilt.diagnostics] == [
        ("warning", "kernel-kernarg")
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="requires a pseudo-terminal")
def test_source_can_be_written_to_a_terminal(tmp_path):
    (tmp_path / "end.bin").write_bytes(bytes.fromhex("000081bf"))
    reader, terminal = os.openpty()
    command = [sys.executable, "-m", "amdgpu_core", "disasm", "--raw", "-t", "gfx900", tmp_path / "end.bin"]
    subprocess.run(command, stdout=terminal, check=True)
    os.close(terminal)
    with open(reader, "rb", buffering=0) as output:
        assert b"s_endpgm" in output.read(4096)
