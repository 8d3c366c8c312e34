"""Subsections, linked sections, symbol versions and the `.kernel` counters, as compilers and their users write them."""

import pytest
from helpers import assemble_with_llvm, collect_errors, normalize_object, requires_llvm

from amdgpu_core import assemble, check, disassemble
from amdgpu_core.objects.elf.reader import read_object

SUBSECTIONS = """
    .subsection 2
    cold: s_nop 2
    s_branch hot
    .text
    hot: s_nop 0
    .pushsection .text, 1
    .p2align 4
    s_nop 1
    .popsection
    s_cbranch_scc0 cold
    .data 1
    .quad cold
    .long cold - hot
    .previous
    .subsection 2
    s_endpgm
    .previous
    s_nop 3
    .data
    .byte 1, 2, 3, 4
    .text 7
    .org 64
    s_endpgm
"""
SYMBOL_VERSIONS = """
    .globl f, g, h
    .hidden h
    .symver f, f@V1
    f: s_nop 0
    g: s_nop 1
    h: s_nop 2
    l: s_nop 3
    .size f, 4
    .type f, @function
    .symver g, g@@V2.0
    .symver h, h@@@V3
    .symver l, l@V1, remove
    .symver u, "u@V1"
    .symver w, w@@@V1
    .quad f, g, h, l, u, w
"""
LINKED_SECTIONS = """
    f: s_endpgm
    .section .text.g,"axG",@progbits,1234,comdat
    "1234":
    g: s_endpgm
    .section .rodata.g,"a?",@progbits
    .byte 1
    .section .stack_sizes,"o",@progbits,f
    .quad f
    .section .stack_sizes,"oG",@progbits,.text.g,1234,comdat
    .quad g
    .section .calls,"o",@llvm_call_graph,0
    .byte 2
"""


def list_links(elf):
    sections = read_object(elf).sections
    return [
        (item.name, item.kind, item.flags, item.link and item.link.name, item.group and item.group.name)
        for item in sections
    ]


@requires_llvm
@pytest.mark.parametrize(
    "source", [SUBSECTIONS, SYMBOL_VERSIONS, LINKED_SECTIONS], ids=["subsections", "versions", "links"]
)
def test_object_equals_llvm(source):
    actual, expected = assemble(source, "gfx90a").to_object(), assemble_with_llvm(source, "gfx90a")
    assert normalize_object(actual) == normalize_object(expected)
    assert list_links(actual) == list_links(expected)


@pytest.mark.parametrize(
    "source",
    [SYMBOL_VERSIONS, LINKED_SECTIONS, 'f: s_endpgm\n.amdgpu_info f\n.amdgpu_typeid "t"\n.end_amdgpu_info'],
    ids=["versions", "links", "function_info"],
)
def test_object_rebuilds(source):
    original = assemble(source, "gfx90a").to_object()
    rebuilt = assemble(disassemble(original)).to_object()
    assert normalize_object(rebuilt) == normalize_object(original)
    assert sorted(list_links(rebuilt), key=str) == sorted(list_links(original), key=str)


def test_linked_sections_link_and_rebuild():
    code_object = assemble(LINKED_SECTIONS, "gfx90a").to_hsaco()
    text = disassemble(code_object)
    assert ".stack_sizes" in text
    assert disassemble(assemble(text).to_hsaco()) == text


def test_linker_defines_array_bounds():
    source = 'f: s_endpgm\n.section .init_array.101,"aw"\n.quad f\n.data\n.quad __init_array_end'
    assert assemble(source, "gfx90a").to_hsaco()
    assert "__fini_array_end is never defined" in collect_errors(source + ", __fini_array_end")[0].message


def test_checker_follows_subsections():
    source = ".text 1\nv_mov_b32 v2, v1\ns_endpgm\n.text 0\nglobal_load_dword v1, v[4:5], off\n"
    (finding,) = check(source, "gfx90a")
    assert (finding.cause.location.line, finding.effect.location.line) == (5, 2)


@pytest.mark.parametrize(("target", "expected"), [("gfx908", [0, 7, 4, 10, 10]), ("gfx90a", [0, 7, 4, 18, 10])])
def test_kernel_counters_outside_hsa(target, expected):
    source = f"""
        .amdgcn_target "amdgcn-amd-amdpal--{target}"
        .long .kernel.vgpr_count
        v_mov_b32 v6, s3
        .data
        .byte .kernel.vgpr_count, .kernel.sgpr_count
        .text
        v_accvgpr_write_b32 a9, v1
        .data
        .byte .kernel.vgpr_count, .kernel.agpr_count
    """
    text, data = assemble(source).object_file.sections
    assert [text.data[0], *data.data] == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (".subsection -1", "subsection -1 is out of range"),
        ('.section .a,"o",@progbits,missing', "the linked-to symbol missing is not in a section"),
        ('.section .a,"G?",@progbits,g', "exclude each other"),
        (".symver f, f", "expected a name with a version"),
        (".symver f, f@@V1", "needs a definition of f"),
        (".symver f, f@V1\n.symver f, f@V2", "f is already renamed to f@V1"),
        (".text 1\n.cfi_startproc\n.text\ns_nop 0\n.text 0\n.cfi_undefined 1\n.cfi_endproc\ns_nop 0", "lower address"),
    ],
)
def test_errors(source, message):
    assert message in collect_errors(source)[0].message
