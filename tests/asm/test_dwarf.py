"""Line tables, call frame information and -g, validated with llvm-dwarfdump and compared with llvm-mc's output."""

import random
import re
import shutil
import subprocess
import sys

import pytest
from helpers import assemble_with_llvm, collect_errors, requires_llvm

from amdgpu_core import assemble
from amdgpu_core.api import build_options, build_program
from amdgpu_core.asm.passes import assemble_text
from amdgpu_core.objects.elf.model import Section
from amdgpu_core.objects.elf.reader import read_elf

DWARFDUMP, CLANG = shutil.which("llvm-dwarfdump-22"), shutil.which("clang-22")
CHECKSUM = "0x" + "0123456789abcdef" * 2


def run_dwarfdump(elf, *flags):
    result = subprocess.run([DWARFDUMP, *flags, "-"], input=elf, capture_output=True, check=True)
    assert not result.stderr
    return result.stdout.decode()


def normalize_sections(elf, *names):
    """Return the data, flags, alignment and relocations of the sections in `names`, independent of symbol indices."""

    def normalize_relocation(relocation):
        offset, kind, symbol, addend = relocation
        is_defined = isinstance(symbol.section, Section)
        return offset, kind, (symbol.section.name, symbol.value + addend) if is_defined else symbol.name

    return {
        section.name: (
            section.data.hex(),
            section.flags,
            section.alignment,
            sorted(map(normalize_relocation, section.relocations)),
        )
        for section in read_elf(elf).contents.sections
        if section.name in names
    }


def read_line_rows(elf):
    """Return the address, line and file number of each line table row, except the ends of sequences."""
    matches = re.findall(
        r"^0x(\w{16}) +(\d+) +\d+ +(\d+) .*?(end_sequence)?$", run_dwarfdump(elf, "--debug-line"), re.M
    )
    return [(int(address, 16), int(line), int(file)) for address, line, file, is_end in matches if not is_end]


def assemble_with_dwarf(source, version, **options):
    assembler_options = build_options("gfx90a", None, None, (), {}, (), False)._replace(
        dwarf_version=version, **options
    )
    return build_program(assemble_text(source.encode(), "<stdin>", assembler_options), "<stdin>")


def assert_matches_llvm(source, version=4):
    names = (".debug_line", ".debug_line_str", ".eh_frame", ".debug_frame")
    expected = normalize_sections(assemble_with_llvm(source, "gfx90a", f"-dwarf-version={version}"), *names)
    assert expected and normalize_sections(assemble_with_dwarf(source, version).to_object(), *names) == expected


FILE_TABLES = {
    "bare": '.file 1 "a.c"',
    "directories": '.file 1 "x/y/a.c"\n.file 3 "/usr" "b.h"\n.file 2 "x/y" "sub/c.h"\n.file 4 "/d.h"\n.file 5 ""',
    "root": f'.file 0 "/home" "a.c" md5 {CHECKSUM}\n.file 1 "/home" "x/b.h" md5 0x2a\n.file 2 "i" "a.h" md5 7',
    "in the root directory": '.file 0 "/home" "a.c"\n.file 1 "b.h"\n.file 2 "/home" "b.c"',
    "checksum only on the root": f'.file 0 "a.c" md5 {CHECKSUM}\n.file 1 "b.h"',
    "embedded sources": '.file 0 "/" "a.c" source "int a;\\n"\n.file 1 "b.h"\n.file 2 "c.h" source "int a;\\n"',
    "with an unnumbered file": '.file "a.c"\n.file 1 "a.c"',
}


@requires_llvm
@pytest.mark.parametrize("version", [2, 4, 5])
@pytest.mark.parametrize("files", FILE_TABLES.values(), ids=FILE_TABLES)
def test_file_table_matches_llvm(files, version):
    assert_matches_llvm(f"{files}\n.loc 1 3 7 discriminator 2\ns_endpgm", version)


@requires_llvm
@pytest.mark.parametrize("seed", range(6))
def test_random_line_program_matches_llvm(seed):
    rng = random.Random(seed)
    options = ["", "", "is_stmt 0", "is_stmt 1", "prologue_end", "epilogue_begin basic_block", "isa 3"]
    options += ["discriminator 300 is_stmt 2-1"]
    statements = ["s_nop 0"] * 6 + [".p2align 5", ".long 1", ".text", '.section .other,"ax"', ".pushsection .third"]
    statements += [".zero 8", ".fill 2, 4, 1"]
    lines, line = ['.file 1 "a.c"', '.file 2 "b.c"'], 50
    for _ in range(400):
        line = max(0, line + rng.choice([rng.randint(-7, 10), rng.randint(-300, 300)]))
        lines.append(f".loc {rng.randint(1, 2)} {line} {rng.choice([0, 5, 70, 65535])} {rng.choice(options)}")
        lines += rng.choices(statements, k=rng.randint(0, 2))
        lines += ["s_nop 1"] * rng.choice([0, 0, 1, rng.randint(14, 37), 140])
    assert_matches_llvm("\n".join([*lines, ".loc 1", "s_nop 0", ".loc 2 1"]))


@requires_llvm
def test_loc_label_starts_sequence():
    source = '.file 1 "a.c"\n.loc 1 1\ns_nop 0\n.loc_label second\n.loc 1 5\ns_nop 0\n.section .x\n.long second'
    assert_matches_llvm(source)
    assert normalize_sections(assemble(source, "gfx90a").to_object(), ".x") == normalize_sections(
        assemble_with_llvm(source, "gfx90a"), ".x"
    )


@requires_llvm
def test_unaligned_row_has_exact_address():
    program = assemble('.file 1 "a.c"\n.loc 1 1\n.byte 0\n.loc 1 2\n.byte 0,0,0\n.loc 1 3\ns_nop 0', "gfx90a")
    assert read_line_rows(program.to_object()) == [(0, 1, 1), (1, 2, 1), (4, 3, 1)]


CFI_SOURCE = """
.cfi_sections .eh_frame, .debug_frame
f: .cfi_startproc
  .cfi_llvm_def_aspace_cfa s32, 0, 6
  s_nop 0
  .cfi_def_cfa 64, 8
  .cfi_def_cfa_register s33
  .cfi_adjust_cfa_offset 200
  .cfi_rel_offset v40, 8
  .cfi_offset s0, 1024
  .cfi_offset s64, 4
  .cfi_offset a[1+2], -(8)
  .fill 63, 4
  .cfi_val_offset exec, -4
  .cfi_val_offset exec_lo, 256
  .fill 64, 4
  .cfi_remember_state
  .cfi_register pc, s30
  .cfi_restore s1
  .cfi_restore v1
  .cfi_restore_state
  .fill 256, 4
  .cfi_def_cfa_offset 16
  .cfi_undefined s101
  .cfi_same_value 1+1
  .fill 65536, 4
  .cfi_escape 0x0f, 255, 1
  .cfi_label inside
  .cfi_window_save
  .cfi_personality 0x9b, routine
  .cfi_lsda 0, data
  .pushsection .other, "ax"
    .cfi_startproc simple
    s_nop 0
    .cfi_signal_frame
    .cfi_endproc
  .popsection
.cfi_endproc
.rept 2
  .cfi_startproc
  s_endpgm
  .cfi_personality 255
  .cfi_endproc
.endr
"""


@requires_llvm
@pytest.mark.parametrize("version", [2, 3, 5])
def test_cfi_matches_llvm(version):
    assert_matches_llvm(CFI_SOURCE.replace("  .cfi_label inside\n", ""), version)


@requires_llvm
@pytest.mark.parametrize("directive", ["", ".cfi_sections .debug_frame"])
def test_single_cfi_section_matches_llvm(directive):
    assert_matches_llvm(CFI_SOURCE.replace(".cfi_sections .eh_frame, .debug_frame", directive))


@requires_llvm
def test_return_column_matches_llvm():
    assert_matches_llvm(
        "".join(f".cfi_startproc\n{column}\ns_nop 0\n.cfi_endproc\n" for column in ("", ".cfi_return_column s30", ""))
    )


@pytest.mark.skipif(not CLANG, reason="clang-22 is not installed")
@pytest.mark.parametrize("flag", ["-gdwarf-4", "-gdwarf-5"])
def test_clang_debug_info_matches_llvm_and_links(flag, tmp_path):
    (tmp_path / "k.cl").write_text(
        "__attribute__((noinline)) float sum(global float *p, int n) {\n"
        "  float total = 0;\n  for (int i = 0; i < n; i++)\n    total += p[i];\n  return total;\n}\n"
        "kernel void k(global float *p, int n) { p[0] = sum(p, n); }\n"
    )
    clang = [CLANG, "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-nogpulib", "-O2", flag, "-S", "k.cl", "-o-"]
    source = subprocess.run(clang, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    program, expected = assemble(source), assemble_with_llvm(source, "gfx1030")
    assert run_dwarfdump(program.to_object(), "-a") == run_dwarfdump(expected, "-a")
    linked = program.to_hsaco()
    text_address = next(section.address for section in read_elf(linked).contents.sections if section.name == ".text")
    assert read_line_rows(linked) == [
        (text_address + address, line, file) for address, line, file in read_line_rows(expected)
    ]
    assert f"pc={text_address:08x}..." in run_dwarfdump(linked, "--debug-frame")
    assert "No errors" in run_dwarfdump(linked, "--verify")


@requires_llvm
def test_eh_frame_is_relocated_by_linker():
    linked = assemble("s_nop 0\n.cfi_startproc\ns_endpgm\n.cfi_endproc", "gfx90a").to_hsaco()
    text_address = next(section.address for section in read_elf(linked).contents.sections if section.name == ".text")
    assert f"pc={text_address + 4:08x}...{text_address + 8:08x}" in run_dwarfdump(linked, "--eh-frame")


@requires_llvm
@pytest.mark.parametrize("version", [2, 3, 4, 5])
@pytest.mark.parametrize("suffix", ["", '.section .more,"ax"\nlast: s_endpgm'])
def test_generated_compile_unit_matches_llvm(version, suffix):
    if suffix and version == 2:  # for DWARF 2, LLVM warns that it describes only the first section
        suffix = ".text"
    source = f"k:\n  s_nop 0\n\n.Lhidden: 1: s_nop 1\n.long 5\n.data\nd: .long 1\n{suffix}\n"
    expected = assemble_with_llvm(source, "gfx90a", "-g", f"-dwarf-version={version}")
    program = assemble_with_dwarf(source, version, debug=True)

    def dump_compile_unit(elf):
        text = run_dwarfdump(elf, "--debug-info", "--debug-abbrev", "--debug-aranges")
        return re.sub(r"(?m)^0x\w{8}:|length = \w+|next unit at \w+|.*DW_AT_producer\t\(.*", "", text)

    assert dump_compile_unit(program.to_object()) == dump_compile_unit(expected)
    assert read_line_rows(program.to_object()) == read_line_rows(expected)
    assert "No errors" in run_dwarfdump(program.to_hsaco(), "--verify")


@requires_llvm
def test_generated_rows_cover_macros_repeats_and_includes(tmp_path):
    (tmp_path / "lib.inc").write_text("s_nop 0\n.macro inner n\n  s_nop \\n\n.endm\n")
    source = '.include "lib.inc"\n.macro outer\n  inner 1\n  s_nop 2\n.endm\nouter\n.rept 2\n  s_nop 3\n.endr\ns_endpgm'
    elf = assemble(source, "gfx90a", name=str(tmp_path / "main.s"), debug=True).to_object()
    assert re.findall(r'name: "(.*)"', run_dwarfdump(elf, "--debug-line")) == ["main.s", "lib.inc"]
    assert read_line_rows(elf) == [
        (0, 1, 2),
        (4, 6, 1),
        (4, 3, 2),
        (8, 4, 1),
        (12, 7, 1),
        (12, 8, 1),
        (16, 8, 1),
        (20, 10, 1),
    ]


def test_debug_option_preserves_explicit_line_table_and_code():
    source = '.file 1 "a.c"\n.loc 1 9\ns_endpgm'
    assert assemble(source, "gfx90a", debug=True).to_object() == assemble(source, "gfx90a").to_object()
    assert assemble("s_endpgm", "gfx90a", debug=True).code == assemble("s_endpgm", "gfx90a").code


FILE, STARTPROC = '.file 1 "a.c"\n', ".cfi_startproc\n"


@pytest.mark.parametrize(
    ("source", "code", "message"),
    [
        (".loc 1 1", "invalid", "file number 1 is not declared"),
        (FILE + ".loc 0 1", "invalid", "file number 0 is not declared"),
        (FILE + '.file 1 "b.c"', "invalid", "already assigned to a.c"),
        (FILE + '.file 4000000000 "b.c"', "invalid", "but 2 is not"),
        ('.file 1 "a\\0b"', "lossy", "NUL byte"),
        ('.file 0 "a" md5 0x1' + "0" * 32, "syntax", "128 bits"),
        (FILE + ".loc 1 1 65536", "lossy", "column"),
        (FILE + ".loc 1 4294967296", "lossy", "line number"),
        (FILE + ".loc 1 1.5", "syntax", "line number"),
        (FILE + ".loc 1 1 1 is_stmt 2", "lossy", "is_stmt"),
        (FILE + ".loc 1 1 1 prolog_end", "syntax", "no option"),
        (".cfi_def_cfa_offset 8", "syntax", "no .cfi_startproc"),
        (STARTPROC, "syntax", "unterminated .cfi_startproc"),
        (STARTPROC + STARTPROC, "syntax", "already open"),
        (".cfi_sections .sframe", "invalid", "unsupported CFI section .sframe"),
        (STARTPROC + ".cfi_offset s0, 6", "lossy", "multiple of 4"),
        (STARTPROC + ".cfi_undefined vcc", "lossy", "no DWARF number"),
        (STARTPROC + ".cfi_undefined s[0:1]", "lossy", "no DWARF number"),
        (STARTPROC + ".cfi_undefined rax", "syntax", "expected a register"),
        (STARTPROC + ".cfi_undefined", "syntax", "expected a register"),
        (STARTPROC + ".cfi_escape 256", "lossy", "8 bits"),
        (STARTPROC + ".byte 0\n.cfi_undefined 1", "lossy", "offset 1 from .cfi_startproc is not a multiple of 4"),
        (STARTPROC + ".cfi_return_column v0\n.cfi_endproc", "lossy", "a byte"),
        (
            STARTPROC + ".cfi_remember_state\n.cfi_def_cfa_offset 8\n.cfi_restore_state\n.cfi_rel_offset 1, 0",
            "lossy",
            "differ",
        ),
    ],
)
def test_invalid_directive_reports_located_error(source, code, message):
    error = collect_errors(source)[-1]  # an error for an unterminated .cfi_startproc may precede it
    assert (error.code, error.location.line > 0) == (code, True) and message in error.message


def test_dwarf_modules_are_imported_lazily():
    script = (
        "import sys, amdgpu_core; amdgpu_core.assemble('.amdgpu_hsa_kernel k\\nk: s_endpgm', 'gfx900').to_object();"
        "print([name for name in sys.modules if 'dwarf' in name])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"
