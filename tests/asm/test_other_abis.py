"""Code object versions 2 and 3, the PAL and Mesa ABIs, and LDS symbols."""

import shutil
import subprocess

import pytest
from helpers import collect_errors, requires_llvm

from amdgpu_core import assemble, link
from amdgpu_core.objects.elf import notes
from amdgpu_core.objects.elf.model import OSABI_HSA, OSABI_MESA, OSABI_PAL, STT_SECTION, ElfHeader
from amdgpu_core.objects.elf.reader import read_elf
from amdgpu_core.objects.metadata.document import format_metadata
from amdgpu_core.objects.metadata.pal import parse_pal_metadata
from amdgpu_core.objects.metadata.v2 import format_v2_metadata, unpack_v2
from amdgpu_core.registry.manager import get_registry

V2_KERNEL = """
.text
.globl k
.p2align 8
.amdgpu_hsa_kernel k
k:
.amd_kernel_code_t
  is_ptr64 = 1 ; a comment
  compute_pgm_rsrc1_vgprs = 1
  float_mode = 0xc0
  kernarg_segment_byte_size = 4 * 3
  call_convention = -1
.end_amd_kernel_code_t
  v_mov_b32 v5, s3
  s_endpgm
.long .kernel.vgpr_count, .kernel.sgpr_count, .option.machine_version_major
"""
V2_METADATA = """
.amd_amdgpu_hsa_metadata
Version: [1, 0]
Printf: ['1:1:4:%d\\n', "2:0:a\\n"]
Kernels:
- Name: k
  SymbolName: 'k@kd'
  Attrs: {ReqdWorkGroupSize: [64, 1, 1]}
  CodeProps: {KernargSegmentSize: 12, GroupSegmentFixedSize: 0, PrivateSegmentFixedSize: 0, KernargSegmentAlign: 8,
              WavefrontSize: 64, NumSGPRs: 0, NumVGPRs: 6, MaxFlatWorkGroupSize: 64}
  Args:
  - {Name: '12', TypeName: 'float*', Size: 8, Align: 8, ValueKind: GlobalBuffer, ValueType: F32, IsConst: true}
  - {Name: "it's", TypeName: a b, Size: 4, Align: 4, ValueKind: ByValue, IsConst: false}
  DebugProps: {DebuggerABIVersion: [1, 0], ReservedFirstVGPR: 0}
.end_amd_amdgpu_hsa_metadata
"""
V2_SOURCE = ".hsa_code_object_version 2, 1\n.hsa_code_object_isa\n" + V2_KERNEL + V2_METADATA
V3_SOURCE = """
.amdgcn_target "amdgcn-amd-amdhsa--TARGET"
.globl k
.p2align 8
k: s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
.amdhsa_next_free_vgpr 1
.amdhsa_next_free_sgpr 1
.end_amdhsa_kernel
"""
PAL_SOURCE = """
.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .registers:
      0x2c0a (SPI_SHADER_PGM_RSRC1_PS): 0x1
      7: 2
...
.end_amdgpu_pal_metadata
"""
LDS_SOURCE = """
.amdgpu_lds unused, 8
.amdgpu_lds small, 6
.amdgpu_lds large, 64, 16
.globl large
s_mov_b32 s0, small@abs32@lo
s_mov_b32 s1, large@abs32@lo
"""


RELOCATION_SOURCE = """
.globl near, far
s_branch near
s_mov_b32 s0, far@abs32@hi+12
near: .quad far-5
"""


def summarize_elf(data):
    header, sections, symbols = read_elf(data).contents
    contents = {
        section.name: (section.flags, section.data, list_relocations(section)) for section in sections if section.size
    }
    symbol_fields = {
        (symbol.name, symbol.value, symbol.size, symbol.kind, symbol.binding)
        for symbol in symbols
        if symbol.kind != STT_SECTION
    }
    return header, contents, symbol_fields


def list_relocations(section):
    return [(offset, kind, symbol.name, addend) for offset, kind, symbol, addend in section.relocations]


def summarize_llvm_elf(llvm_mc, source, *flags):
    command = [llvm_mc, *flags, "-filetype=obj"]
    return summarize_elf(subprocess.run(command, input=source.encode(), capture_output=True, check=True).stdout)


def read_notes(program):
    return dict(read_elf(program.to_object()).iterate_notes())


def test_v2_is_inferred_from_source():
    program = assemble(V2_SOURCE, "gfx900")
    assert program.diagnostics == ()
    assert program.object_file.header == ElfHeader(OSABI_HSA, 0, 0x12C)
    assert program.code[48:80].hex(" ", 4) == "01000c00 00000000 00000800 00000000 00000000 00000000 0c000000 00000000"
    assert program.code[-12:].hex(" ", 4) == "06000000 04000000 09000000"
    notes_by_type = read_notes(program)
    assert notes_by_type[notes.V2_ISA] == bytes.fromhex("04000700 09000000 00000000 01000000") + b"AMD\0AMDGPU\0"
    assert b"      - Name:            '12'\n        TypeName:        'float*'\n" in notes_by_type[notes.V2_METADATA]


def test_isa_directive_selects_target():
    assert assemble('.hsa_code_object_isa 8, 0, 3, "AMD", "AMDGPU"\ns_endpgm').target == "gfx803"
    (warning,) = assemble('.hsa_code_object_isa 8, 0, 3, "AMD", "AMDGPU"', "gfx900").diagnostics
    assert warning.code == "kernel-target"


def test_v2_carry_mnemonics_apply_before_version_directive():
    expected = assemble("v_add_co_u32 v0, vcc, v1, v2", "gfx900").code
    assert assemble("v_add_i32 v0, vcc, v1, v2\n.hsa_code_object_version 2, 1", "gfx900").code == expected
    assert collect_errors("v_add_i32 v0, vcc, v1, v2", "gfx900")


def test_v2_symbols_are_defined_before_version_directive():
    guard = ".if .option.machine_version_major == 9\n.else\n.end\n.endif\n"
    assert assemble(guard + V2_SOURCE, "gfx900").code == assemble(V2_SOURCE, "gfx900").code


def test_v2_header_and_metadata_round_trip():
    program = assemble(V2_SOURCE, "gfx1030", allow=["kernel-wave"])
    layout = get_registry().get_instruction_set(get_registry().get_target("gfx1030")).descriptor.kernel_code()
    assert layout.encode(layout.decode(program.code[:256], 2), 2) == program.code[:256]
    note = read_notes(program)[notes.V2_METADATA]
    block = f".amd_amdgpu_hsa_metadata\n{format_v2_metadata(note)}.end_amd_amdgpu_hsa_metadata"
    assert read_notes(assemble(block, "gfx900"))[notes.V2_METADATA] == note


def test_link_merges_v2_metadata():
    second_source = V2_SOURCE.replace("k\n", "j\n").replace("k:", "j:")
    linked = read_elf(link([assemble(V2_SOURCE, "gfx900"), assemble(second_source, "gfx900")]))
    (merged,) = (unpack_v2(content) for kind, content in linked.iterate_notes() if kind == notes.V2_METADATA)
    assert [kernel["Name"] for kernel in merged["Kernels"]] == ["k", "j"]


@pytest.mark.parametrize(
    ("source", "options", "line_text", "message"),
    [
        (V2_SOURCE.replace("is_ptr64 = 1", "is_ptr64 = 2"), {}, "is_ptr64", "does not fit"),
        (V2_SOURCE.replace("is_ptr64 = 1", "is_ptr46 = 1"), {}, "is_ptr46", "did you mean is_ptr64"),
        (V2_SOURCE.replace("is_ptr64", "enable_wgp_mode"), {}, "enable_wgp_mode", "must be 0 on gfx900"),
        (V2_SOURCE.replace("v5", "v8"), {}, "v_mov_b32", "v8 is not allocated"),
        (V2_SOURCE.replace("Attrs", "Atrs"), {}, "Atrs", "did you mean Attrs"),
        (V2_SOURCE.replace("Size: 4,", "Size: 8,"), {}, "it's", "outside its KernargSegmentSize"),
        (".hsa_code_object_version 2, 1", {"code_object_version": 5}, "hsa_code", "the options select 5"),
        (".amdhsa_code_object_version 5\n.hsa_code_object_version 2, 1", {}, "hsa_code", "another directive"),
        (
            V2_SOURCE + V3_SOURCE.replace("TARGET", "gfx900").replace(" k", " j").replace("k:", "j:"),
            {},
            ".amdhsa_kernel",
            "version 2",
        ),
        (".amd_amdgpu_pal_metadata 1, 1 << 32", {}, "pal", "32 bits"),
        (PAL_SOURCE + PAL_SOURCE, {}, "pal", "would replace"),
        (PAL_SOURCE.replace("7:", "seven:"), {}, "seven", "does not begin with its number"),
        (".amdgpu_lds a, 65537", {}, "lds", "the range is 0 to 65536"),
        (".amdgpu_lds a, 4, 3", {}, "lds", "power of two"),
    ],
    ids=range(14),
)
def test_invalid_directive_reports_located_error(source, options, line_text, message):
    (error,) = collect_errors(source, "gfx900", **options)
    assert line_text in error.location.text
    assert message in f"{error.message} {error.hint}"


def test_v3_target_id_lists_enabled_features():
    program = assemble(V3_SOURCE.replace("TARGET", "gfx906+xnack"))
    assert (program.target, program.object_file.header) == ("gfx906:sramecc-:xnack+", ElfHeader(OSABI_HSA, 1, 0x12F))


def test_graphics_abi_is_inferred_from_source():
    assert assemble(PAL_SOURCE, "gfx900").object_file.header.os_abi == OSABI_PAL
    mesa = assemble(V2_KERNEL + '.amd_amdgpu_isa "amdgcn-mesa-mesa3d--gfx900"', "gfx900")
    assert mesa.object_file.header.os_abi == OSABI_MESA
    assert read_notes(mesa) == {notes.ISA_NAME: b"amdgcn-mesa-mesa3d--gfx900"}


def test_pal_metadata_as_msgpack_and_register_pairs():
    note = read_notes(assemble(PAL_SOURCE, "gfx900"))[notes.METADATA]
    assert note == b"\x81\xb0amdpal.pipelines\x91\x81\xaa.registers\x82\x07\x02\xcd\x2c\x0a\x01"
    assert "11274: 1" in format_metadata(note, parse_pal_metadata)
    pairs = read_notes(assemble(".amd_amdgpu_pal_metadata 5, 1, 3, 4, 5, 2", "gfx900"))[notes.PAL_REGISTERS]
    assert pairs.hex(" ", 4) == "03000000 04000000 05000000 03000000"


@pytest.mark.parametrize(("addend", "table"), [(12, b".rel.text"), (1 << 40, b".rela.text")])
def test_graphics_abi_uses_rel_if_addends_fit(addend, table):
    data = assemble(PAL_SOURCE + RELOCATION_SOURCE.replace("+12", f"+{addend}"), "gfx900").to_object()
    assert table in data
    assert [entry.addend for entry in read_elf(data).contents.sections[0].relocations] == [0, addend, -5]


def test_linker_allocates_lds_symbols():
    assert assemble(LDS_SOURCE, "gfx900").code.hex(" ", 4) == "ff0080be 40000000 ff0081be 00000000"


@pytest.mark.skipif(not shutil.which("llvm-mc-14"), reason="llvm-mc-14 is not installed")
@pytest.mark.parametrize(
    ("version", "processor", "source"),
    [
        *((2, processor, V2_SOURCE) for processor in ("gfx700", "gfx803", "gfx900", "gfx906", "gfx1030")),
        (2, "gfx900", V2_SOURCE + '.amd_amdgpu_isa "amdgcn-amd-amdhsa--gfx901"'),
        (3, "gfx906", V3_SOURCE.replace("TARGET", "gfx906+xnack+sram-ecc")),
        (3, "gfx1030", V3_SOURCE.replace("TARGET", "gfx1030").replace(".end_", ".amdhsa_wavefront_size32 1\n.end_")),
    ],
    ids=range(8),
)
def test_v2_and_v3_match_llvm_14(version, processor, source):
    flags = ("-triple=amdgcn-amd-amdhsa", f"-mcpu={processor}", f"--amdhsa-code-object-version={version}")
    program = assemble(source, processor, code_object_version=version)
    assert summarize_elf(program.to_object()) == summarize_llvm_elf("llvm-mc-14", source, *flags)


@requires_llvm
@pytest.mark.parametrize(
    ("triple", "source"),
    [
        ("amdgcn-amd-amdpal", PAL_SOURCE),
        ("amdgcn-amd-amdpal", ".amd_amdgpu_pal_metadata 5, 1, 3, 4, 5, 2"),
        ("amdgcn-amd-amdpal", LDS_SOURCE),
        ("amdgcn-mesa-mesa3d", V2_KERNEL),
        ("amdgcn-mesa-mesa3d", RELOCATION_SOURCE),
    ],
    ids=range(5),
)
def test_graphics_abis_match_llvm(triple, source):
    source = f'{source}\n.amd_amdgpu_isa "{triple}--gfx900"\n'
    expected = summarize_llvm_elf("llvm-mc-22", source, f"-triple={triple}", "-mcpu=gfx900")
    assert summarize_elf(assemble(source, "gfx900").to_object()) == expected
