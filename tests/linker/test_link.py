"""The linker and the ELF reader. A model of the ROCm loader checks the linked output."""

import random
import shutil
import struct
import subprocess

import pytest
from helpers import assemble_with_llvm, requires_llvm, run_amdgpu

from amdgpu_core import AssemblyError, assemble, link
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.linker import driver as linker
from amdgpu_core.objects.elf import model
from amdgpu_core.objects.elf import structures as elf
from amdgpu_core.objects.elf.model import ElfHeader, ElfSymbol, ObjectFile, Section
from amdgpu_core.objects.elf.reader import read_elf, read_object
from amdgpu_core.objects.elf.writer import write_object
from amdgpu_core.objects.metadata.unpacking import unpack_document

LOAD_ADDRESS = 0x7F12_3456_7000
CALLER = """
.globl caller
.type caller,@function
caller:
  s_getpc_b64 s[0:1]
  s_add_u32 s0, s0, table@rel32@lo+4
  s_addc_u32 s1, s1, table@rel32@hi+12
  s_getpc_b64 s[0:1]
  s_add_u32 s0, s0, counter@gotpcrel32@lo+4
  s_addc_u32 s1, s1, counter@gotpcrel32@hi+12
.data
.globl pointers
pointers: .quad table+4, absent
.weak absent
.section .debug_info
.quad caller+4, elsewhere
"""
CALLEE = """
.rodata
.long 1
.globl table
.protected table
.type table,@object
table: .long 2, 3
.comm counter, 4, 16
"""


def build_metadata(name, version="1, 2", printf=""):
    keys = "kernarg_segment_size kernarg_segment_align group_segment_fixed_size private_segment_fixed_size"
    keys += " wavefront_size sgpr_count vgpr_count"
    zeros = ", ".join(f".{key}: 0" for key in keys.split())
    entry = f"{{.name: {name}, .symbol: {name}.kd, .max_flat_workgroup_size: 1, {zeros}}}"
    formats = f"amdhsa.printf: [{printf}]\n" * bool(printf)
    return f".amdgpu_metadata\namdhsa.version: [{version}]\namdhsa.kernels: [{entry}]\n{formats}.end_amdgpu_metadata\n"


def link_sources(*sources):
    return link({f"{index}.o": assemble(source, "gfx900").to_object() for index, source in enumerate(sources, 1)})


def collect_link_errors(*sources):
    with pytest.raises(AssemblyError) as raised:
        link_sources(*sources)
    return [f"{diagnostic.location}: {diagnostic.message}" for diagnostic in raised.value.diagnostics]


class LoadedImage:
    """A code object that is loaded at LOAD_ADDRESS and relocated, as by the ROCm loader."""

    def __init__(self, data):
        self.contents = read_elf(data).contents
        self.memory = bytearray()
        for index in range(struct.unpack_from("<H", data, 56)[0]):
            kind, _, offset, address, _, file_size, size, alignment = elf.PROGRAM_HEADER.unpack_from(
                data, 64 + 56 * index
            )
            if kind == elf.PT_LOAD:
                assert address >= len(self.memory) and (address - offset) % alignment == 0
                self.memory += bytes(address - len(self.memory)) + data[offset : offset + file_size].ljust(size, b"\0")
        self.symbols = {symbol.name: symbol for symbol in self.contents.symbols}
        for section in self.contents.sections:
            for offset, kind, symbol, addend in section.relocations:
                has_symbol_address = symbol.kind in (model.STT_OBJECT, model.STT_FUNC)
                assert has_symbol_address != (kind == model.R_RELATIVE64)
                value = LOAD_ADDRESS + addend + (symbol.section.address + symbol.value if has_symbol_address else 0)
                start, end = {model.R_ABS32_LO: (0, 4), model.R_ABS32_HI: (4, 8)}.get(kind, (0, 8))
                field_address = section.address + offset
                self.memory[field_address : field_address + end - start] = value.to_bytes(8, "little")[start:end]

    def get_address(self, name):
        return LOAD_ADDRESS + self.symbols[name].section.address + self.symbols[name].value

    def read_value(self, address, layout="<Q"):
        return struct.unpack_from(layout, self.memory, address - LOAD_ADDRESS)[0]

    def evaluate_pc_sequence(self, getpc_address):
        """Return the address computed by the `s_getpc_b64` at `getpc_address` and the two additions after it."""
        return (
            getpc_address
            + 4
            + self.read_value(getpc_address + 8, "<I")
            + (self.read_value(getpc_address + 16, "<i") << 32)
        )


def check_references(data):
    image = LoadedImage(data)
    caller, table = image.get_address("caller"), image.get_address("table")
    assert image.evaluate_pc_sequence(caller) == table
    assert image.read_value(image.evaluate_pc_sequence(caller + 20)) == image.get_address("counter")
    assert image.get_address("counter") % 16 == 0
    assert [image.read_value(image.get_address("pointers") + offset) for offset in (0, 8)] == [table + 4, 0]
    assert image.read_value(table + 4, "<I") == 3
    debug_section = next(section for section in image.contents.sections if section.name == ".debug_info")
    assert debug_section.data == struct.pack("<QQ", caller - LOAD_ADDRESS + 4, 0)


def test_references_between_objects():
    check_references(link_sources(CALLER, CALLEE))
    check_references(link_sources(CALLEE, CALLER))


@requires_llvm
def test_link_llvm_objects():
    check_references(link([assemble_with_llvm(CALLER, "gfx900"), assemble_with_llvm(CALLEE, "gfx900")]))


@pytest.mark.skipif(not shutil.which("ld.lld-22"), reason="ld.lld-22 is not installed")
def test_lld_interoperability(tmp_path):
    caller = CALLER.replace("table+4, absent", "table+4, 0")
    (tmp_path / "a.o").write_bytes(assemble(caller, "gfx900").to_object())
    (tmp_path / "b.o").write_bytes(assemble(CALLEE, "gfx900").to_object())
    subprocess.run(["ld.lld-22", "-shared", "-Bsymbolic", "a.o", "b.o", "-o", "out"], cwd=tmp_path, check=True)
    check_references((tmp_path / "out").read_bytes())


@pytest.mark.parametrize("declaration", ["", ".globl datum", ".globl datum\n.type datum,@object"])
def test_abs32_halves_become_dynamic_relocations(declaration):
    source = "start: s_mov_b32 s0, datum@abs32@lo\ns_mov_b32 s1, datum@abs32@hi\n"
    source += f".data\n.long 0\n{declaration}\ndatum: .long 0"
    image = LoadedImage(link_sources(source))
    start = image.get_address("start")
    assert image.read_value(start + 4, "<I") | image.read_value(start + 12, "<I") << 32 == image.get_address("datum")


def test_branch_to_global_label():
    assert (
        assemble(".globl far\ns_branch far\ns_nop 0\nfar: s_branch far", "gfx900").code.hex(" ", 4)
        == "010082bf 000080bf ffff82bf"
    )


@pytest.mark.parametrize(
    ("definitions", "expected_value"),
    [
        ((".weak x\nx: .long 1", ".globl x\nx: .long 2"), 2),
        ((".globl x\nx: .long 1", ".weak x\nx: .long 2"), 1),
        ((".weak x\nx: .long 1", ".weak x\nx: .long 2"), 1),
        ((".comm x, 4", ".globl x\nx: .long 2"), 2),
        (tuple(f'.section .data.x,"awG",@progbits,x,comdat\n.globl x\nx: .long {index}' for index in (1, 2)), 1),
    ],
)
def test_symbol_resolution_precedence(definitions, expected_value):
    image = LoadedImage(link_sources(*(f".data\n{definition}" for definition in definitions), ".data\nuse: .quad x"))
    assert image.read_value(image.read_value(image.get_address("use")), "<I") == expected_value


def test_constructors_are_sorted_by_priority():
    arrays = (
        f'.section .init_array{suffix},"aw",@init_array\n.quad {index}'
        for index, suffix in enumerate(("", ".200", ".30"))
    )
    image = LoadedImage(link_sources(*arrays, ".data\nends: .quad __init_array_start, __init_array_end"))
    start, end = (image.read_value(image.get_address("ends") + offset) for offset in (0, 8))
    assert [image.read_value(address) for address in range(start, end, 8)] == [2, 1, 0]


def test_kernel_at_section_start_is_aligned():
    image = LoadedImage(link_sources("s_nop 0\n.rodata\n.byte 1", "k: s_endpgm\n.rodata\nk.kd: .zero 64"))
    assert (image.get_address("k") % 256, image.get_address("k.kd") % 64) == (0, 0)


def test_common_symbols_get_the_largest_size():
    assert LoadedImage(link_sources(".comm x, 4, 4", ".comm x, 32, 4")).symbols["x"].size == 32


def test_hidden_symbol_is_not_exported():
    assert (
        LoadedImage(link_sources(".globl x\nx:", ".hidden x\n.data\n.quad x")).symbols["x"].binding == model.STB_LOCAL
    )


def test_errors_include_file_names():
    assert collect_link_errors(".globl x\nx:", ".data\n.quad y", ".globl x\nx:") == [
        "3.o: symbol x is defined in both 1.o and 3.o",
        "2.o: undefined symbol y, used at .data+0x0",
    ]
    (overflow_error,) = collect_link_errors(".long n", ".globl n\nn = 1 << 40")
    assert "1.o" in overflow_error and "does not fit in 32 bits" in overflow_error


def test_incompatible_targets_are_rejected():
    any_xnack, xnack_off, xnack_on = (assemble("", f"gfx900{switch}") for switch in ("", ":xnack-", ":xnack+"))
    assert read_elf(link([any_xnack, xnack_off])).contents.header == xnack_off.object_file.header
    with pytest.raises(
        AssemblyError, match=r"c: error: this object targets gfx900:xnack\+ .* but b targets gfx900:xnack- "
    ):
        link({"a": any_xnack, "b": xnack_off, "c": xnack_on})


def link_and_read_metadata(*sources):
    return [unpack_document(content) for _, content in read_elf(link_sources(*sources)).iterate_notes()]


def test_compatible_metadata_notes_are_unchanged():
    assert [
        document["amdhsa.kernels"][0][".name"]
        for document in link_and_read_metadata(build_metadata("a"), build_metadata("b"))
    ] == ["a", "b"]


def test_notes_with_different_versions_are_merged():
    (merged_document,) = link_and_read_metadata(
        build_metadata("a", "1, 1", "'1:0:x'"), build_metadata("b", "1, 2", "'2:0:y'")
    )
    assert [kernel[".name"] for kernel in merged_document["amdhsa.kernels"]] == ["a", "b"]
    assert (merged_document["amdhsa.version"], merged_document["amdhsa.printf"]) == ([1, 2], ["1:0:x", "2:0:y"])
    (conflict_error,) = collect_link_errors(
        build_metadata("a", printf="'1:0:x'"), build_metadata("b", printf="'1:0:y'")
    )
    assert conflict_error.startswith("2.o: printf format ID 1")


def test_inputs_are_not_modified():
    inputs = [(name, assemble(source, "gfx900").object_file) for name, source in (("a", CALLER), ("b", CALLEE))]
    expected_objects = [write_object(object_file) for _, object_file in inputs]
    assert linker.link_objects(inputs) == linker.link_objects(inputs)
    assert [write_object(object_file) for _, object_file in inputs] == expected_objects


def test_build_id_depends_on_the_contents():
    first, second = (
        next(read_elf(link([assemble(source, "gfx900")], build_id=True)).iterate_notes())
        for source in ("s_nop 0", "s_nop 1")
    )
    assert first[0] == second[0] == (b"GNU", 3)
    assert first[1] != second[1]


def test_extended_section_numbering():
    sections = [Section(".text", data=b"x") for _ in range(model.SHN_LORESERVE + 1)]
    parsed_object = read_object(
        write_object(ObjectFile(ElfHeader(0, 0, 0), sections, [ElfSymbol("last", sections[-1])]))
    )
    assert len(parsed_object.sections) == len(sections)
    assert parsed_object.symbols[0].section is parsed_object.sections[-1]


def test_link_command(tmp_path):
    (tmp_path / "a.o").write_bytes(assemble(CALLER, "gfx900").to_object())
    (tmp_path / "b.o").write_bytes(assemble(CALLEE, "gfx900").to_object())
    (tmp_path / "c.s").write_text("s_endpgm")
    assert run_amdgpu("link", "a.o", "b.o", "-o", "out", cwd=tmp_path).returncode == 0
    result = run_amdgpu("link", "a.o", "c.s", "-o", "out", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (1, "c.s: error: this is not an ELF file [format]\n")
    check_references((tmp_path / "out").read_bytes())


def test_every_truncation_is_rejected():
    data = assemble(CALLER, "gfx900").to_object()
    for size in range(len(data)):
        with pytest.raises(Rejected):
            read_elf(data[:size])


def corrupt_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        offset, size = rng.randrange(len(data) - 8), rng.choice([1, 1, 1, 2, 4, 8])
        data[offset : offset + size] = bytes([rng.choice([0, 1, 2, 0x80, 0xFF, rng.randrange(256)])]) * size
    return bytes(data)


def test_corrupted_input_raises_only_documented_errors():
    rng, rejected_count, trial_count = random.Random(1), 0, 1500
    group = '.section .text.g,"axG",@progbits,g,comdat\n.weak g\ng: s_endpgm\n'
    first, second = (
        assemble(source, "gfx900").to_object()
        for source in (CALLER + build_metadata("a") + group, CALLEE + build_metadata("b", "1, 1"))
    )
    code_object = link([first, second])
    for _ in range(trial_count):
        try:
            list(read_elf(corrupt_bytes(code_object, rng)).iterate_notes())
            link([corrupt_bytes(first, rng), second] if rng.random() < 0.5 else [first, corrupt_bytes(second, rng)])
        except AssemblyError, Rejected:
            rejected_count += 1
    assert 0 < rejected_count < trial_count
