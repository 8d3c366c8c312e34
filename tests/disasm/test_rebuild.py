"""A rebuilt code object has the same loaded image, and after an edit it is either right or refused."""

import re
import shutil
import subprocess

import pytest
from helpers import PROJECT_ROOT, assemble_with_llvm, requires_llvm

from amdgpu_core import AssemblyError, assemble, disassemble, link
from amdgpu_core.disasm.address_tracker import AddressTracker
from amdgpu_core.objects.elf import model
from amdgpu_core.objects.elf.reader import read_elf

KERNEL = """
.text
.globl k
.protected k
.p2align 8
.type k,@function
k:
{body}
.Lfirst: v_mov_b32 v0, 1
s_endpgm
.Lsecond: v_mov_b32 v0, 2
s_endpgm
.size k, . - k
.rodata
.p2align 6
.amdhsa_kernel k
.amdhsa_next_free_vgpr 4
.amdhsa_next_free_sgpr 40
.end_amdhsa_kernel
{data}
"""
GET_PC = "s_getpc_b64 s[4:5]\n.Lpc:\n"
TABLE_ADDRESS = GET_PC + "s_add_u32 s4, s4, .Ltable@rel32@lo-.Lpc\ns_addc_u32 s5, s5, .Ltable@rel32@hi-.Lpc\n"
LOAD_ENTRY = "s_load_dword s6, s[4:5], s2\ns_waitcnt lgkmcnt(0)\ns_ashr_i32 s7, s6, 31\n"
JUMP = "s_add_u32 s4, s4, s6\ns_addc_u32 s5, s5, s7\ns_setpc_b64 s[4:5]\n"
STORED_LABEL = GET_PC + "s_add_u32 s4, s4, .Lcallee - .Lpc\ns_addc_u32 s5, s5, 0\n"
CALL_LATER = "s_cbranch_scc0 .Lcall\nv_mov_b32 v0, 1\n.Lcall: s_swappc_b64 s[8:9], s[4:5]\ns_endpgm\n.Lcallee:\n"
TABLE = ".Ltable: .long .Lfirst - .Ltable, .Lsecond - .Ltable"

SYMBOLIC = {
    "jump table": (TABLE_ADDRESS + LOAD_ENTRY + JUMP, TABLE),
    "jump table with its address computed before a loop": (
        TABLE_ADDRESS + ".Lloop: s_sub_u32 s3, s3, 1\ns_cbranch_scc0 .Lloop\n" + LOAD_ENTRY + JUMP,
        TABLE,
    ),
    "jump table indexed by an addition": (
        TABLE_ADDRESS + "s_add_u32 s8, s4, s2\ns_addc_u32 s9, s5, 0\ns_load_dword s6, s[8:9], 0\n" + JUMP,
        TABLE,
    ),
    "jump table with 64-bit entries": (
        TABLE_ADDRESS + "s_load_dwordx2 s[6:7], s[4:5], s2\n" + JUMP,
        TABLE.replace(".long", ".quad"),
    ),
    "call table": (TABLE_ADDRESS + LOAD_ENTRY + JUMP.replace("s_setpc_b64", "s_swappc_b64 s[30:31],"), TABLE),
    "jump table relative to the program counter": (
        GET_PC + "s_add_u32 s8, s4, .Ltable@rel32@lo-.Lpc\ns_addc_u32 s9, s5, .Ltable@rel32@hi-.Lpc\n"
        "s_load_dword s6, s[8:9], s2\n" + JUMP,
        ".Ltable: .long .Lfirst - .Lpc, .Lsecond - .Lpc",
    ),
    "two jump tables": (
        "s_cbranch_scc0 .Lother\n" + TABLE_ADDRESS + LOAD_ENTRY + JUMP + ".Lother:\n"
        + (TABLE_ADDRESS + LOAD_ENTRY + JUMP).replace(".Lpc", ".Lpc2").replace(".Ltable", ".Ltable2"),
        TABLE + "\n.Ltable2: .long .Lsecond - .Ltable2, .Lfirst - .Ltable2, .Lsecond - .Ltable2",
    ),
    "two distances from one read": (
        GET_PC + "s_add_u32 s6, s4, .Lfirst - .Lpc\ns_addc_u32 s7, s5, 0\ns_add_u32 s8, s4, .Lsecond - .Lpc\n"
        "s_addc_u32 s9, s5, 0\ns_cselect_b64 s[6:7], s[6:7], s[8:9]\ns_setpc_b64 s[6:7]",
        "",
    ),
    "distances selected before the read": (
        "s_mov_b32 s6, .Lfirst - .Lpc\ns_cbranch_scc0 .Lread\ns_mov_b32 s6, .Lsecond - .Lpc\n.Lread:\n" + GET_PC + JUMP,
        "",
    ),
    "distance added after a branch": (
        GET_PC + "s_mov_b64 s[8:9], s[4:5]\ns_branch .Lfar\n.fill 20, 4, 0xbf800000\n"
        ".Lfar: s_add_u32 s8, s8, .Lsecond - .Lpc\ns_addc_u32 s9, s9, 0\ns_setpc_b64 s[8:9]",
        "",
    ),
    "distance from a label": (
        GET_PC + "s_add_u32 s4, s4, .Lfirst - .Lpc\ns_addc_u32 s5, s5, 0\ns_mov_b32 s6, .Lsecond - .Lfirst\n" + JUMP,
        "",
    ),
    "label called later": (STORED_LABEL + CALL_LATER + "s_setpc_b64 s[8:9]", ""),
    "subtracted distance": (
        "s_cbranch_scc0 .Lread\n.Lback: v_mov_b32 v0, 1\ns_endpgm\n.Lread:\n" + GET_PC
        + "s_sub_u32 s4, s4, lit(.Lpc - .Lback)\ns_subb_u32 s5, s5, 0\ns_setpc_b64 s[4:5]",
        "",
    ),
    "subtracted negative distance": (
        GET_PC + "s_sub_u32 s4, s4, .Lpc - .Lsecond\ns_subb_u32 s5, s5, -1\ns_setpc_b64 s[4:5]",
        "",
    ),
    "long branch in either direction": (
        GET_PC + "s_add_i32 s6, .Lsecond - .Lpc - 4, 4\ns_cmp_ge_i32 s6, 0\ns_cbranch_scc1 .Lforward\n"
        "s_abs_i32 s6, s6\ns_sub_u32 s4, s4, s6\ns_subb_u32 s5, s5, 0\ns_setpc_b64 s[4:5]\n.Lforward:\n" + JUMP,
        "",
    ),
}  # fmt: skip

NUMERIC = {
    "computed offset": (GET_PC + "s_mul_i32 s6, s2, 8\ns_add_u32 s6, s6, 20\n" + JUMP, ""),
    "computed offset from a label": (
        GET_PC + "s_add_u32 s4, s4, .Lfirst - .Lpc\ns_addc_u32 s5, s5, 0\ns_lshl_b32 s6, s2, 3\n" + JUMP,
        "",
    ),
    "stored label with an offset after a branch": (
        GET_PC + "s_add_u32 s4, s4, .Lfirst - .Lpc\ns_addc_u32 s5, s5, 0\ns_cbranch_scc0 .Lnext\n"
        "s_swappc_b64 s[8:9], s[4:5]\n.Lnext: s_add_u32 s4, s4, 8\ns_swappc_b64 s[8:9], s[4:5]\ns_endpgm",
        "",
    ),
    "long branch whose target is a base for a call": (
        GET_PC + "s_add_u32 s4, s4, .Lnext - .Lpc\ns_addc_u32 s5, s5, 0\ns_setpc_b64 s[4:5]\n"
        ".Lnext: s_add_u32 s4, s4, 20\ns_swappc_b64 s[8:9], s[4:5]\ns_endpgm",
        "",
    ),
    "inline constant": (GET_PC + "s_add_u32 s4, s4, 20\ns_addc_u32 s5, s5, 0\ns_setpc_b64 s[4:5]", ""),
    "load offset": (GET_PC + "s_load_dword s6, s[4:5], 16", ""),
    "vector addition": (GET_PC + "v_add_u32 v0, s4, v0", ""),
    "literal with a second use": (GET_PC + "s_mov_b32 s6, .Lsecond - .Lpc\ns_mul_i32 s9, s9, s6\n" + JUMP, ""),
    "scaled table entries": (
        TABLE_ADDRESS + LOAD_ENTRY + "s_lshl_b32 s6, s6, 2\n" + JUMP,
        ".Ltable: .long 1100, 1102",
    ),
    "jump table followed by other data": (TABLE_ADDRESS + LOAD_ENTRY + JUMP, TABLE + ", 0x12345678"),
    "call as a read of the program counter": ("s_call_b64 s[4:5], .Lnext\n.Lnext: s_mov_b32 s6, 20\n" + JUMP, ""),
    "read with an unused bit set": (".long 0xbe841c01\ns_mov_b32 s6, 20\n" + JUMP, ""),
}  # fmt: skip

needs_lld = pytest.mark.skipif(not shutil.which("ld.lld-22"), reason="ld.lld-22 is not installed")


def assemble_kernel(body, data="", edit=str, target="gfx900"):
    return assemble(edit(KERNEL.format(body=body, data=data)), target)


def insert_after_first_case(source):
    return re.sub(r"(?m)^.*v0, 1$", r"\g<0>\ns_nop 0", source)


def insert_after_every_instruction(source):
    return re.sub(r"(?m)^(\.L\w+: |\t)?[sv]_.*$", r"\g<0>\ns_nop 0", source)


def read_image(code_object):
    """Return the address and the contents of each loaded section that a disassembly describes."""
    return {
        section.name: (section.address, section.data, section.size)
        for section in read_elf(code_object).contents.sections
        if section.flags & model.SHF_ALLOC and section.name not in (".relro_padding", ".note.gnu.build-id")
    }


def link_with_lld(directory, source, target, *flags):
    (directory / "in.o").write_bytes(assemble_with_llvm(source, target))
    subprocess.run(["ld.lld-22", "-shared", *flags, "in.o", "-o", "in.so"], cwd=directory, check=True)
    return (directory / "in.so").read_bytes()


@pytest.mark.parametrize("output", ["to_hsaco", "to_object"])
@pytest.mark.parametrize("case", [*SYMBOLIC, *NUMERIC])
def test_unedited_rebuild_has_the_same_image(case, output):
    program = assemble_kernel(*(SYMBOLIC | NUMERIC)[case])
    rebuilt = assemble(disassemble(getattr(program, output)()))
    assert read_image(rebuilt.to_hsaco()) == read_image(program.to_hsaco())


@pytest.mark.parametrize("options", [{}, {"kernel": "k"}], ids=["whole", "kernel"])
@pytest.mark.parametrize("output", ["to_hsaco", "to_object"])
@pytest.mark.parametrize("case", SYMBOLIC)
def test_provable_distance_follows_an_edit(case, output, options):
    text = disassemble(getattr(assemble_kernel(*SYMBOLIC[case]), output)(), **options)
    expected = assemble_kernel(*SYMBOLIC[case], insert_after_first_case)
    assert ".assert_layout" not in text
    assert read_image(assemble(insert_after_first_case(text)).to_hsaco()) == read_image(expected.to_hsaco())


def test_insertion_inside_a_pc_relative_sequence():
    body, data = SYMBOLIC["jump table"]
    text = disassemble(assemble_kernel(body, data).to_hsaco())
    source = insert_after_every_instruction(KERNEL.format(body=body, data=data))
    expected = assemble(source.replace("s_nop 0\n.Lpc:", ".Lpc: s_nop 0"), "gfx900")
    assert read_image(assemble(insert_after_every_instruction(text)).to_hsaco()) == read_image(expected.to_hsaco())


@pytest.mark.parametrize("output", ["to_hsaco", "to_object"])
@pytest.mark.parametrize("case", NUMERIC)
def test_numeric_distance_refuses_an_edit_until_its_assertion_is_deleted(case, output):
    text = insert_after_first_case(disassemble(getattr(assemble_kernel(*NUMERIC[case]), output)()))
    with pytest.raises(AssemblyError, match=r"`s_(getpc|call)_b64 s\[4:5\].* at \.text\+0x0`.*\[layout\]"):
        assemble(text).to_hsaco()
    assert assemble(re.sub(r".*\.assert_layout.*\n", "", text)).to_hsaco()


def test_label_that_is_only_called_needs_no_dataflow_analysis(monkeypatch):
    monkeypatch.setattr(AddressTracker, "track_addresses", None)
    assert ".pc_label" in disassemble(assemble_kernel(*SYMBOLIC["label called later"]).to_hsaco())


def test_callee_that_adds_to_its_return_address_gets_an_assertion():
    body = STORED_LABEL + CALL_LATER + "s_add_u32 s8, s8, 4\ns_setpc_b64 s[8:9]"
    assert '.assert_layout "s_swappc_b64' in disassemble(assemble_kernel(body).to_hsaco())


def test_inline_float_is_not_an_integer_addend():
    body = GET_PC + "s_add_i32 s6, 0x100, 1.0\ns_add_u32 s4, s4, s6\ns_addc_u32 s5, s5, 0\ns_setpc_b64 s[4:5]"
    code_object = assemble_kernel(body).to_hsaco()
    assert read_image(assemble(disassemble(code_object)).to_hsaco()) == read_image(code_object)


def test_edit_outside_a_known_numeric_distance_is_accepted():
    text = disassemble(assemble_kernel(*NUMERIC["inline constant"]).to_hsaco())
    assert len(assemble(text.replace("k:\n", "k:\ns_nop 0\n").replace("v0, 2", "v0, 2\ns_nop 0")).code) == 40


def test_relocated_literal_with_a_second_use_rebuilds_from_an_object():
    body = GET_PC + "s_mov_b32 s6, .Ltable@rel32@lo-.Lpc\nv_mov_b32 v1, s6\ns_add_u32 s4, s4, s6"
    program = assemble_kernel(body, TABLE)
    assert read_image(assemble(disassemble(program.to_object())).to_hsaco()) == read_image(program.to_hsaco())


def test_moved_section_violates_an_assertion_at_link_time():
    text = disassemble(assemble_kernel(*NUMERIC["computed offset"]).to_hsaco())
    program = assemble(text + ".rodata\n.zero 0x3000\n", name="edited.s")
    for build in (program.to_hsaco, lambda: link([program.to_object()])):
        with pytest.raises(AssemblyError, match=r"edited\.s:\d+.*`s_getpc_b64 s\[4:5\] at \.text\+0x0`"):
            build()


def test_one_kernel_with_an_unknown_distance_is_refused():
    with pytest.raises(AssemblyError, match="--kernel left out"):
        assemble(disassemble(assemble_kernel(*NUMERIC["computed offset"]).to_hsaco(), kernel="k"))


@pytest.mark.parametrize(
    ("target", "body"),
    [
        ("gfx1200", "s_getpc_b64 s[4:5]\ns_prefetch_inst s[4:5], 0x1000, m0, 31\ns_prefetch_inst_pc_rel 0x10, m0, 3"),
        ("gfx900", "s_call_b64 s[4:5], .Lcallee\ns_endpgm\n.Lcallee: v_writelane_b32 v1, s4, 0\ns_setpc_b64 s[4:5]"),
    ],
    ids=["prefetch", "call and return"],
)
def test_harmless_use_of_the_program_counter_has_no_assertion(target, body):
    assert ".assert_layout" not in disassemble(assemble_kernel(body, target=target).to_hsaco())


def test_dword_offset_of_a_scalar_load():
    text = disassemble(assemble_kernel(GET_PC + "s_load_dword s6, s[4:5], 3", target="gfx700").to_hsaco())
    assert re.search(r"\.assert_layout .*, \.L0_0, 12\n", text)


GOT_AND_DATA = """
.text
.irp name, second_pointer, first_pointer
s_getpc_b64 s[0:1]
s_add_u32 s0, s0, \\name@gotpcrel32@lo+4
s_addc_u32 s1, s1, \\name@gotpcrel32@hi+12
.endr
.globl first_pointer, second_pointer
.data
first_pointer: .quad k
.section .data.rel.ro,"aw"
second_pointer: .quad first_pointer
.bss
.zero 100
"""


@requires_llvm
@needs_lld
@pytest.mark.parametrize(
    "flags",
    ["", "--build-id", "--hash-style=gnu", "-z norelro", "-z separate-code", "--image-base=0x200000", "-Ttext=0x90000"],
)
def test_code_object_from_lld_has_the_same_image(tmp_path, flags):
    symbols = "".join(f".globl symbol{index}\nsymbol{index}: .long {index}\n" for index in range(200))
    source = (
        (PROJECT_ROOT / "examples/saxpy_gfx90a.s").read_text()
        + GOT_AND_DATA.replace(" k", " saxpy")
        + ".data\n"
        + symbols
    )
    original = link_with_lld(tmp_path, source, "gfx90a", *flags.split())
    rebuilt = assemble(disassemble(original)).to_hsaco()
    assert read_image(rebuilt) == read_image(original)
    assert read_image(assemble(disassemble(rebuilt)).to_hsaco()) == read_image(original)


def test_edit_moves_only_the_sections_that_no_longer_fit():
    original = assemble_kernel("s_nop 0", GOT_AND_DATA).to_hsaco()

    def find_moved_sections(padding_size):
        rebuilt = read_image(assemble(f"{disassemble(original)}.text\n.zero {padding_size}\n").to_hsaco())
        return {name for name, (address, _, _) in read_image(original).items() if rebuilt[name][0] != address}

    assert find_moved_sections(64) == set()
    assert find_moved_sections(0x4000) == {".got", ".data", ".data.rel.ro", ".bss"}


def test_descriptor_with_another_binding_and_size_is_written_as_directives():
    program = assemble_kernel("s_nop 0", ".weak k.kd\n.size k.kd, 128\n.zero 64")
    text = disassemble(program.to_hsaco())
    descriptor = next(symbol for symbol in assemble(text).object_file.symbols if symbol.name == "k.kd")
    assert ".amdhsa_kernel k" in text
    assert (descriptor.binding, descriptor.size) == (model.STB_WEAK, 128)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (".section_address 0", "out of range"),
        (".section_address 0x100\n.section_address 0x200", "already has the address 0x100"),
        (".section .comment\n.section_address 0x100", "is not loaded"),
        ("s_nop 0\n.pc_label .Lpc", "reads the program counter"),
        ('a: .assert_layout "x", a, 4, 4', "expected a label"),
        ('a: .assert_layout "x", a, b, 4', "b is never defined"),
    ],
)
def test_invalid_layout_directive(source, message):
    with pytest.raises(AssemblyError, match=message):
        assemble(source, "gfx900")
