"""Code objects of version 2, as compilers older than LLVM 14 wrote them."""

import struct

import pytest

from amdgpu_core import assemble, disassemble
from amdgpu_core.objects.code_object import CodeObject
from amdgpu_core.objects.elf import notes
from amdgpu_core.objects.elf.isa_note import pack_isa_note
from amdgpu_core.objects.elf.reader import read_elf
from amdgpu_core.objects.kernel_summary import summarize_kernels

KERNEL = """
.hsa_code_object_version 2,1
.globl k
.p2align 8
.amdgpu_hsa_kernel k
k:
.amd_kernel_code_t
  kernarg_segment_byte_size = 8
  reserved_at_128 = 0x12
  runtime_loader_kernel_symbol = 0x8000000000000000
.end_amd_kernel_code_t
  s_endpgm
"""
VALUE_TYPE_METADATA = b"""---
Version:         [ 1, 0 ]
Printf:
  - '1:0:a; // b'
Kernels:
  - Name:            k
    SymbolName:      'k@kd'
    Args:
      - Size:            8
        Align:           8
        ValueKind:       GlobalBuffer
        ValueType:       F32
        AccQual:         Default
    CodeProps:
      KernargSegmentSize: 8
      GroupSegmentFixedSize: 0
      PrivateSegmentFixedSize: 0
      KernargSegmentAlign: 8
      WavefrontSize:   64
      MaxFlatWorkGroupSize: 256
...
"""
EARLY_METADATA = b"---\nVersion: [ 1, 0 ]\nKernels:\n  - Name: k\n    CodeProps: {WorkitemNumVGPRs: 3}\n...\n"


def build_code_object(version, flags=0, metadata=VALUE_TYPE_METADATA):
    content = notes.pack_note(notes.V2_ISA, pack_isa_note(version)) + notes.pack_note(notes.V2_METADATA, metadata)
    content += notes.pack_note(notes.ISA_NAME, b"amdgcn-amd-amdhsa-hcc-gfx803")
    source = f'{KERNEL}.section .note,"a",@note\n.byte {", ".join(map(str, content))}'
    data = bytearray(assemble(source, "gfx803").to_hsaco())
    struct.pack_into("<I", data, 48, flags)
    return bytes(data)


def assert_round_trip(data):
    text = disassemble(data)
    rebuilt = assemble(text)
    assert list(read_elf(rebuilt.to_hsaco()).iterate_notes()) == list(read_elf(data).iterate_notes())
    assert CodeObject(rebuilt.to_hsaco()).kernels[0].descriptor == CodeObject(data).kernels[0].descriptor
    return text, [diagnostic.code for diagnostic in rebuilt.diagnostics]


@pytest.mark.parametrize(
    ("version", "flags", "target"),
    [
        ((7, 0, 1), 0, "gfx701"),
        ((8, 0, 1), 1, "gfx801"),
        ((8, 0, 3), 2, "gfx803"),
        ((8, 0, 0), 2, "gfx802"),
        ((8, 0, 4), 0, "gfx803"),
        ((9, 0, 0), 2, "gfx900:xnack-"),
        ((9, 0, 1), 3, "gfx900:xnack+"),
        ((9, 0, 7), 0, "gfx906:xnack+"),
    ],
)
def test_isa_note_selects_the_processor(version, flags, target):
    data = build_code_object(version, flags)
    assert CodeObject(data).target.id == target
    text, codes = assert_round_trip(data)
    assert ".hsa_code_object_isa" in text and ".amd_kernel_code_t" in text and codes == []


@pytest.mark.parametrize(
    ("metadata", "expected_text", "expected_codes"),
    [
        (VALUE_TYPE_METADATA, f"hsa_metadata verbatim\n{VALUE_TYPE_METADATA.decode()}", []),
        (EARLY_METADATA, f"hsa_metadata verbatim\n{EARLY_METADATA.decode()}", ["kernel-metadata"]),
        (VALUE_TYPE_METADATA + b"\0", '.ascii "      WavefrontSize:   64\\n"', []),
    ],
    ids=["value types", "early keys", "terminator"],
)
def test_metadata_is_printed_as_text(metadata, expected_text, expected_codes):
    data = build_code_object((8, 0, 3), metadata=metadata)
    text, codes = assert_round_trip(data)
    assert expected_text in text and codes == expected_codes
    assert summarize_kernels(CodeObject(data))[0]["kernarg_size"] == 8
    assert "Name: k" in disassemble(data, kernel="k")


def test_verbatim_metadata_is_checked():
    text = disassemble(build_code_object((8, 0, 3))).replace("GroupSegmentFixedSize: 0", "GroupSegmentFixedSize: 4")
    assert [diagnostic.code for diagnostic in assemble(text).diagnostics] == ["kernel-lds"]


def test_explicit_isa_version_is_not_changed_silently():
    source = '.hsa_code_object_isa 9,0,0,"AMD","AMDGPU"'
    assert assemble(source).target == "gfx900:xnack-"
    assert [diagnostic.code for diagnostic in assemble(source, "gfx900").diagnostics] == ["kernel-target"]
    assert not assemble(source, "gfx900:xnack-").diagnostics
