"""`amdgpu mc` and `amdgpu cc`, with the command lines that real builds pass to llvm-mc and clang."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import LLVM_MC, requires_llvm, run_amdgpu

from amdgpu_core import assemble
from amdgpu_core.cli.compat.cc import run_cc
from amdgpu_core.cli.compat.mc import run_mc
from amdgpu_core.cli.console import UsageError
from amdgpu_core.diagnostics import AssemblyError
from amdgpu_core.objects.elf.model import SHF_ALLOC
from amdgpu_core.objects.elf.reader import read_elf

CLANG = shutil.which("clang-22")
requires_clang = pytest.mark.skipif(not CLANG, reason="clang-22 is not installed")
SOURCE = """.ifndef N
N = 1
.endif
.globl k
k: s_nop N
.include "end.inc"
"""
WAVE64_SOURCE = "v_cmp_eq_u32 vcc, v0, v1\n"
WARNING_SOURCE = "s0 = 1\ns_mov_b32 s1, s0\n"


@pytest.fixture(autouse=True)
def create_sources(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("inc").mkdir()
    Path("inc/end.inc").write_text("s_endpgm\n")
    Path("k.s").write_text(SOURCE)
    Path("wide.s").write_text(WAVE64_SOURCE)
    Path("warned.s").write_text(WARNING_SOURCE)
    Path("flags").write_bytes(b"\xef\xbb\xbf-I 'inc'\r\n\"-mcpu=gfx90a\"\r\n")


def summarize_object(path):
    """Return the header, the allocated sections, the names of the debug sections and the DWARF version."""
    contents = read_elf(Path(path).read_bytes()).contents
    allocated_sections = {
        section.name: section.data for section in contents.sections if section.flags & SHF_ALLOC and section.data
    }
    dwarf_versions = [section.data[4] for section in contents.sections if section.name == ".debug_info"]
    return (
        contents.header,
        allocated_sections,
        {section.name for section in contents.sections if section.name.startswith(".debug")},
        dwarf_versions,
    )


def read_section(path, name):
    return next(
        (section.data for section in read_elf(Path(path).read_bytes()).contents.sections if section.name == name), None
    )


@requires_llvm
@pytest.mark.parametrize(
    "flags",
    [
        "-arch=amdgcn -mcpu=gfx900 -I inc k.s",
        "--triple amdgcn-amd-amdhsa --mcpu gfx90a -mattr=+xnack,-sramecc -Iinc --defsym=N=3 k.s",
        "-triple=amdgcn--amdpal -mcpu=gfx1030 -mattr=+wavefrontsize64 -mattr=-wavefrontsize32 wide.s",
        "-triple=amdgcn-mesa-mesa3d -mcpu=fiji -I=inc -defsym N=0x2 -position-independent k.s",
        "-triple=amdgcn-amdhsa -mcpu=gfx900 -mcpu=gfx906 --amdhsa-code-object-version=4 -g=false wide.s",
        "-triple=amdgcn-amd-amdhsa -mcpu=gfx900 -g -dwarf-version=5 -- wide.s",
        "-triple=amdgcn-amd-amdhsa @plain k.s -g",
    ],
)
def test_mc_object_matches_llvm(flags):
    Path("plain").write_text("-I 'inc'\n-mcpu=gfx90a")
    subprocess.run([LLVM_MC, "-filetype=obj", "-o", "llvm.o", *flags.split()], check=True)
    assert run_mc(["-filetype=obj", "-o=ours.o", *flags.split()]) == 0
    assert summarize_object("ours.o") == summarize_object("llvm.o")


def test_mc_lists_valid_lines_despite_errors():
    result = run_amdgpu("mc", "-mcpu=gfx900", stdin="s_nop 0\nnonsense\nS_ENDPGM\n")
    assert (result.returncode, result.stdout) == (1, "\ts_nop 0\n\ts_endpgm\n") and result.stderr.startswith(
        "<stdin>:2:1:"
    )
    assert run_mc(["-mcpu=gfx900", "k.s", "-o", "k.lst"]) == 1 and not os.path.exists("k.lst")
    assert run_mc(["@flags", "k.s", "-filetype=null", "-o", "k.lst"]) == 0 and not os.path.exists("k.lst")


@pytest.mark.parametrize(
    ("command", "flags", "expected_status", "expected_text"),
    [
        (run_mc, "-filetype=obj", 0, "warning:"),
        (run_mc, "-filetype=obj -W", 0, ""),
        (run_mc, "-filetype=obj --allow=hidden-symbol", 0, ""),
        (run_mc, "-filetype=obj --fatal-warnings", 1, "error:"),
        (run_cc, "-Wall -Werror", 0, "warning:"),
        (run_cc, "-w", 0, ""),
        (run_cc, "-c -Wa,--no-warn", 0, ""),
        (run_cc, "-Wa,--fatal-warnings", 1, "error:"),
    ],
)
def test_warning_policy(command, flags, expected_status, expected_text, capsys):
    assert command(["-mcpu=gfx900", "warned.s", "-o", "out", *flags.split()]) == expected_status
    stderr = capsys.readouterr().err
    assert (
        expected_text in stderr
        and bool(expected_text) == bool(stderr)
        and os.path.exists("out") == (expected_status == 0)
    )


def test_fatal_warnings_ignores_notes(capsys):
    Path("note.s").write_text('.print "hello"')
    assert run_mc(["-mcpu=gfx900", "--fatal-warnings", "note.s"]) == 0
    assert "note: hello" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "flags", "message"),
    [
        (run_mc, "-mcpu=gfx900 -print-imm-hex", "not supported"),
        (run_mc, "-mcpu=gfx900 -g=maybe", "not supported"),
        (run_mc, "-mcpu=gfx900 -mattr=+dot1-insts", "no switch"),
        (run_mc, "-mcpu=gfx1030 -mattr=+wavefrontsize32,+wavefrontsize64", "both"),
        (run_mc, "-triple=x86_64-linux-gnu", "unsupported architecture"),
        (run_mc, "-filetype=exe", "file type"),
        (run_mc, "-dwarf-version=6", "DWARF version"),
        (run_mc, "--allow=lossy", "lossy"),
        (run_mc, "wide.s", "one input"),
        (run_mc, "-o k.s", "replace an input"),
        (run_mc, "-o", "needs a value"),
        (run_mc, "@absent", "cannot read"),
        (run_mc, "@recursive", "are nested"),
        (run_cc, "-S", "not supported"),
        (run_cc, "-gz", "not supported"),
        (run_cc, "-gdwarf64", "not supported"),
        (run_cc, "-fembed-bitcode", "not supported"),
        (run_cc, "-mwavfrontsize64", "not supported"),
        (run_cc, "-mcpu gfx90a", "not supported"),
        (run_cc, "-mllvm -print-after-all", "LLVM option"),
        (run_cc, "-Xclangas -msave-temp-labels", "assembler option"),
        (run_cc, "-r", "not supported"),
        (run_cc, "-gsplit-dwarf", "not supported"),
        (run_cc, "--offload-arch=gfx90a", "not supported"),
        (run_cc, "-mno-code-object-v3", "not supported"),
        (run_cc, "-Wa,--crel", "assembler option"),
        (run_cc, "-Wp,-traditional", "preprocessor option"),
        (run_cc, "-Xlinker --build-id=0x123", "build ID style"),
        (run_cc, "-Wl,--gc-sections", "linker option"),
        (run_cc, "-z muldefs", "linker option"),
        (run_cc, "-Wl,-u wide.s", "instead of its value"),
        (run_cc, "-mcode-object-version=none", "code object version"),
        (run_cc, "-mcpu=gfx90a:xnack+ -mno-xnack", "cannot be turned off"),
        (run_cc, "-mcpu=gfx1030 -mxnack", "no switch"),
        (run_cc, "-Wa,-defsym", "needs a value"),
        (run_cc, "main.hip", "cannot compile"),
        (run_cc, "-x cl other.s", "cannot compile"),
        (run_cc, "-c wide.s -o both.o", "would be written to both.o"),
        (run_cc, "wide.s -o wide.s", "replace an input"),
    ],
)
def test_usage_error_writes_no_file(command, flags, message):
    Path("recursive").write_text("@recursive")
    expected_files = sorted(os.listdir())
    with pytest.raises(UsageError, match=message):
        command(["k.s", *flags.split()])
    assert sorted(os.listdir()) == expected_files


@requires_clang
@pytest.mark.parametrize(
    "flags",
    [
        "-x assembler -target amdgcn-amd-amdhsa -mcode-object-version=4 -mcpu=gfx90a -mno-wavefrontsize64 wide.s",
        "-x assembler -target amdgcn-amd-amdhsa -mcode-object-version=5 -mcpu=gfx1100 -mwavefrontsize64 -g wide.s",
        "-x assembler -target amdgcn--amdhsa -mcpu=gfx908:sramecc+:xnack- -Wa,-defsym,N=5 -I inc k.s",
        "--target=amdgcn-amdhsa -mcpu=gfx1030 -mcumode -mwavefrontsize64 -fPIC -O3 -gdwarf-4 wide.s",
        "-target amdgcn--amdpal -mcpu=gfx900 -Wa,--defsym,N=2 -Xassembler -Iinc -g -g0 k.s",
    ],
)
def test_cc_object_matches_clang(flags):
    subprocess.run([CLANG, "-c", "-o", "clang.o", "-Qunused-arguments", *flags.split()], check=True)
    assert run_cc(["-c", "-oours.o", *flags.split()]) == 0
    assert summarize_object("ours.o") == summarize_object("clang.o")


def test_legacy_clang_feature_flags():
    assert run_cc(["@flags", "-mno-xnack", "-msram-ecc", "k.s"]) == 0
    expected = assemble(SOURCE, "gfx90a:sramecc+:xnack-", include_dirs=["inc"])
    assert Path("a.out").read_bytes() == expected.to_hsaco()


def test_last_wave_size_flag_takes_precedence():
    assert run_cc(["-mcpu=gfx1030", "-mno-wavefrontsize64", "-mwavefrontsize64", "wide.s"]) == 0
    assert run_cc(["-mcpu=gfx1030", "-mwavefrontsize64", "-mno-wavefrontsize64", "wide.s"]) == 1


def test_cc_derives_object_names_and_continues_after_errors(capsys):
    Path("inc/a.b.asm").write_text("s_endpgm")
    Path("bad.s").write_text("nonsense")
    assert run_cc(["@flags", "-c", "bad.s", "inc/a.b.asm", "k.s", "unused.o"]) == 1
    assert sorted(map(str, Path().glob("*.o"))) == ["a.b.o", "k.o"]
    assert "unused.o is not linked" in capsys.readouterr().err


def test_sources_link_with_objects(capsys):
    Path("call.txt").write_text(".quad k")
    assert run_cc(["@flags", "-c", "k.s"]) == 0
    assert (
        run_cc(["@flags", "-x", "assembler", "call.txt", "-x", "none", "k.o", "-Wl,--build-id=sha1", "-o", "k.co"]) == 0
    )
    assert read_section("k.co", ".text").endswith(read_section("k.o", ".text")) and read_section(
        "k.co", ".note.gnu.build-id"
    )
    assert run_cc(["k.o", "-Wl,--build-id,--build-id=none", "-o", "k.co"]) == 0
    assert read_section("k.co", ".note.gnu.build-id") is None
    assert run_cc(["@flags", "-x", "assembler", "call.txt"]) == 1
    assert capsys.readouterr().err.startswith("call.txt:1:7: error: k is never defined")
    with pytest.raises(AssemblyError, match=r"k\.o"):
        run_cc(["@flags", "k.s", "k.o"])
    assert not os.path.exists("a.out")


@pytest.mark.parametrize(
    ("line", "is_supported"), [("", True), ("v_fmac_f32 v0, v1, v2", True), ("v_mad_mix_f32 v0, v1, v2, v3", False)]
)
def test_tensile_capability_probes(line, is_supported):
    flags = "-x assembler -target amdgcn-amdhsa -mcpu=gfx1030 -mwavefrontsize64 -"
    result = run_amdgpu("cc", *flags.split(), stdin=line)
    assert (result.returncode, result.stdout + result.stderr == "") == (0 if is_supported else 1, is_supported)


@pytest.mark.parametrize(
    ("flags", "trailer", "expected_text"),
    [
        ("-", "", ""),
        ("probe.s -o /dev/null", "", ""),
        ("-", '.warning "custom"', "custom"),
        ("- -o k.co", "", "kernel-alignment"),
        ("probe.s", "", "kernel-alignment"),
        ("-", ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels: []\n.end_amdgpu_metadata", "kernel-alignment"),
    ],
)
def test_only_probes_skip_kernel_checks(flags, trailer, expected_text):
    source = (
        "k: s_nop 16\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 4\n.amdhsa_accum_offset 4\n"
        f".amdhsa_user_sgpr_kernarg_preload_length 3\n.end_amdhsa_kernel\n{trailer}"
    )
    Path("probe.s").write_text(source)
    result = run_amdgpu("cc", "-mcpu=gfx942", *flags.split(), stdin=source)
    assert expected_text in result.stderr and bool(result.stderr) == bool(expected_text)
    assert result.returncode == (expected_text == "kernel-alignment")


@pytest.mark.parametrize(
    "flags",
    [
        [""],
        ["-isystem", ".", "-L", ".", "-fPIE", "-Wa,--noexecstack", "-fvisibility=hidden", "--sysroot", "/", "-pthread"],
        ["-mcumode", "-mtgsplit", "-mno-amdgpu-ieee", "-munsafe-fp-atomics", "-mllvm", "-amdgpu-early-inline-all=true"],
        ["-Xclangas", "-target-feature", "-Xclangas", "+real-true16", "-Xclangas=-target-feature=+flat-for-global"],
        ["-Wl,-z,now,--start-group,--end-group,-O2,-plugin-opt=mcpu=gfx900", "-nostartfiles", "-gno-column-info"],
    ],
)
def test_flags_without_effect(flags, capsys):
    assert run_cc(["-mcpu=gfx900", *flags, "wide.s"]) == 0
    assert Path("a.out").read_bytes() == assemble(WAVE64_SOURCE, "gfx900").to_hsaco()
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("content", "expected_name"),
    [
        (b"'a\\'b.o'", "a'b.o"),
        (b'"a\\b c".o', "ab c.o"),
        (b"a\\ #b.o\r\n", "a #b.o"),
        (b'"open quote.o', "open quote.o"),
        ("\u00e9.o".encode("utf-16"), "\u00e9.o"),
    ],
)
def test_response_file_quoting(content, expected_name):
    Path("name").write_bytes(content)
    for command in filter(None, [CLANG, "ours"]):
        arguments = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-c", "wide.s", "-o", "@name"]
        assert (run_cc(arguments) if command == "ours" else subprocess.call([command, *arguments])) == 0
        os.remove(expected_name)


@pytest.mark.parametrize(
    ("target", "line", "is_supported"),
    [
        ("gfx1250", "v_add_co_u32 v0, vcc, v0, 1", True),
        ("gfx1250", "v_add_co_u32 v0, vcc_lo, v0, 1", True),
        ("gfx1250", "v_mac_f32 v0, v1, v2", False),
        ("gfx1100", "v_add_co_u32 v0, vcc_lo, v0, 1", False),
        ("gfx700", "v_add_co_u32 v0, vcc, v0, 1", False),
    ],
)
def test_wave64_probes(target, line, is_supported):
    Path("probe.s").write_text(line)
    assert run_cc([f"-mcpu={target}", "-mwavefrontsize64", "probe.s", "-o", os.devnull]) == (0 if is_supported else 1)


def test_llvm24_triple_selects_its_encodings():
    Path("k.s").write_text("v_add_f32_e64 v0, v1, v2")
    assert run_cc(["--target=amdgpu12.01-amd-amdhsa", "-c", "k.s", "-o", "cc.o"]) == 0
    flags = ["-triple=amdgpu12.01-amd-amdhsa", "-mcpu=gfx1201", "-filetype=obj", "k.s", "-o", "mc.o"]
    assert run_mc(flags) == 0
    assert read_section("cc.o", ".text") == read_section("mc.o", ".text") == bytes.fromhex("000003d501050202")
    with pytest.raises(UsageError, match="not a processor of the architecture"):
        run_mc([*flags, "-mcpu=gfx942"])


def test_syntax_only_writes_no_file():
    expected_files = sorted(os.listdir())
    assert run_cc(["@flags", "-fsyntax-only", "k.s"]) == 0
    assert run_cc(["-mcpu=gfx1030", "-fsyntax-only", "wide.s"]) == 1
    assert sorted(os.listdir()) == expected_files


def test_build_id_styles():
    def get_build_id(style):
        assert run_cc(["@flags", "k.s", f"-Wl,--build-id={style}"]) == 0
        ((_, build_id),) = read_elf(Path("a.out").read_bytes()).iterate_notes()
        return build_id

    assert [len(get_build_id(style)) for style in ("fast", "md5", "sha1", "tree", "uuid")] == [8, 16, 20, 20, 16]
    assert get_build_id("0x1234aB") == b"\x12\x34\xab"
    assert get_build_id("md5") == get_build_id("md5") != bytes(16)
    assert get_build_id("uuid") != get_build_id("uuid")


@pytest.mark.parametrize(("flag", "expected_names"), [("-s", {"k"}), ("-Wl,--strip-debug", {"k", "N"})])
def test_strip(flag, expected_names):
    assert run_cc(["@flags", "-g", flag, "k.s"]) == 0
    contents = read_elf(Path("a.out").read_bytes()).contents
    assert {symbol.name for symbol in contents.symbols} == expected_names
    assert [section.name for section in contents.sections] == [".text"] and b".symtab" in Path("a.out").read_bytes()


def test_version_output_satisfies_builds():
    version_line, target_line = run_amdgpu("cc", "--version").stdout.splitlines()
    assert re.search(r"clang version \d+\.\d+\.\d+$", version_line) and target_line == "Target: amdgcn-amd-amdhsa"


def test_depfiles():
    assert run_cc(["@flags", "-c", "-MMD", "k.s"]) == 0
    assert Path("k.d").read_text() == "k.o: k.s inc/end.inc\ninc/end.inc:\n"
    assert run_cc(["@flags", "-MD", "-MF", "deps", "-MT", "$(A)", "-MQ", "b c", "wide.s", "k.o"]) == 0
    assert Path("deps").read_text() == "$(A) b\\ c: wide.s k.o\n"


def test_debug_path_remapping(tmp_path):
    assert run_cc(["@flags", "-g", "-c", str(tmp_path / "k.s"), f"-ffile-prefix-map={tmp_path}=/src"]) == 0
    assert b"/src/k.s" in read_section("k.o", ".debug_info") and bytes(tmp_path) not in Path("k.o").read_bytes()
    assert run_mc(["@flags", "-g", "k.s", "-filetype=obj", "-o", "k.o", "-fdebug-compilation-dir=/build"]) == 0
    assert b"k.s\0/build\0" in read_section("k.o", ".debug_info")


@pytest.mark.parametrize("command", ["mc", "cc"])
def test_typer_is_not_imported(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "amdgpu_core", command, "@flags", "k.s"]
    imports = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    assert "amdgpu_core.cli.jobs" in imports and "typer" not in imports
