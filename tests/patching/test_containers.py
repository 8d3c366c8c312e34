"""`bundle` and `replace` with whole code objects."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import PROJECT_ROOT, run_amdgpu

from amdgpu_core import AssemblyError, InterfaceWarning, assemble, bundle, extract, replace
from amdgpu_core.objects.offload.bundle_writer import build_bundle
from amdgpu_core.objects.offload.bundles import Compression

BUNDLER, COMPILER = shutil.which("clang-offload-bundler-22"), shutil.which("gcc")
SOURCE = (PROJECT_ROOT / "examples/saxpy_gfx90a.s").read_text()


def build_code_object(target="gfx90a", name="saxpy", padding_size=0):
    """The padding is incompressible, so that a compressed bundle grows too."""
    padding = "".join(f".byte {byte}\n" for byte in random.Random(padding_size).randbytes(padding_size))
    source = SOURCE.replace("saxpy", name).replace("--gfx90a", f"--{target}")
    return assemble(f"{source}\n.rodata\n{padding}").to_hsaco()


OLD, GROWN, GROWN_AGAIN = (build_code_object(padding_size=size) for size in (0, 5000, 10000))
OTHER_TARGET, OTHER_KERNEL = build_code_object("gfx942"), build_code_object(name="other")

HOST_SOURCE = r"""
#include <stdio.h>
__asm__(".section .hip_fatbin,\"a\"\n"
        ".p2align 12\nfirst: .incbin \"first\"\n"
        ".p2align 12\n.globl second\nsecond: .incbin \"second\"\n.text");
extern const char first[] __attribute__((visibility("hidden"))), second[];
static volatile struct { int magic, version; const unsigned long *bundle, *unused; } wrappers[]
    __attribute__((section(SECTION), used)) = {{0x48495046, 1, (void *)first}, {0x48495046, 1, (void *)second}};
static char zeros[100000];

/* Print both bundles from the addresses at which HIP would find them, up to the end of their last entry. */
int print_bundles(void) {
    for (int index = 0; index < 2; index++) {
        const char *bundle = (const char *)wrappers[index].bundle, *position = bundle + 32;
        const unsigned long *entry;
        for (unsigned long count = wrappers[index].bundle[3]; count; count--, position += 24 + entry[2])
            entry = (const unsigned long *)position;
        fwrite(bundle, 1, entry[0] + entry[1], stdout);
    }
    return fflush(stdout) + ((volatile char *)zeros)[99999];
}
int main(void) { return print_bundles(); }
"""


def list_contents(container):
    return [member.data for member in extract(container)]


def build_host_file(flags, wrapper_section=".hipFatBinSegment"):
    Path("first").write_bytes(bundle([OLD, OTHER_TARGET]))
    Path("second").write_bytes(bundle([OTHER_KERNEL]))
    command = [COMPILER, f'-DSECTION="{wrapper_section}"', "-x", "c", "-", "-o", "host", *flags.split()]
    subprocess.run(command, input=HOST_SOURCE, text=True, check=True)
    return Path("host").read_bytes()


def read_loaded_bundles(path, is_library):
    script = "import ctypes, sys; sys.exit(ctypes.CDLL(sys.argv[1]).print_bundles())"
    return subprocess.check_output([sys.executable, "-S", "-c", script, path] if is_library else [path])


@pytest.fixture(autouse=True)
def change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.skipif(not BUNDLER, reason="clang-tools-22 is not installed")
@pytest.mark.parametrize("compress", [False, True])
def test_clang_reads_new_and_patched_bundles(compress):
    original = bundle([OLD, OTHER_TARGET], compress=compress)
    for data, expected in (original, OLD), (replace(original, GROWN), GROWN):
        Path("bundle").write_bytes(data)
        targets = "-targets=hipv4-amdgcn-amd-amdhsa--gfx90a,hipv4-amdgcn-amd-amdhsa--gfx942"
        subprocess.run(
            [BUNDLER, "-unbundle", "-type=o", "-input=bundle", targets, "-output=a", "-output=b"], check=True
        )
        assert [Path(name).read_bytes() for name in "ab"] == [expected, OTHER_TARGET]


@pytest.mark.parametrize("compression", [None, Compression(1, 0), Compression(2, 1), Compression(3, 1)])
def test_replace_keeps_the_format_and_the_other_entries(compression):
    def build_container(code_object):
        entries = {"hipv4-amdgcn-amd-amdhsa--gfx90a": code_object, "hip-spirv64-amd-amdhsa--amdgcnspirv": b"other"}
        return build_bundle(entries, compression)

    assert replace(build_container(OLD), GROWN) == build_container(GROWN)
    container = bundle([OTHER_TARGET, GROWN]) + build_bundle(
        {"hip-amdgcn-amd-amdhsa-gfx90a": OTHER_KERNEL}, compression
    )
    assert list_contents(replace(container, OLD)) == [OTHER_TARGET, OLD, OTHER_KERNEL]


@pytest.mark.skipif(not COMPILER, reason="gcc is not installed")
@pytest.mark.parametrize("flags", ["-shared -fPIC", "-pie -fPIE -Wl,-z,pack-relative-relocs", "-no-pie"])
def test_host_file_loads_the_grown_code_object(flags):
    original = build_host_file(flags)
    Path("grown").write_bytes(GROWN)
    assert run_amdgpu("replace", "host", "grown", "-o", "patched").stderr == ""
    assert os.access("patched", os.X_OK)
    patched = Path("patched").read_bytes()
    for content, expected in (
        (patched, GROWN),
        (replace(patched, GROWN_AGAIN), GROWN_AGAIN),
        (replace(patched, OLD), OLD),
    ):
        Path("patched").write_bytes(content)
        loaded_bundles = read_loaded_bundles("./patched", "-shared" in flags)
        assert list_contents(loaded_bundles) == list_contents(content) == [expected, OTHER_TARGET, OTHER_KERNEL]
        assert len(content) <= len(patched) + 8192
    assert replace(original, OLD) == original
    subprocess.run(["strip", "patched"], capture_output=True, check=True)
    assert read_loaded_bundles("./patched", "-shared" in flags) == loaded_bundles


@pytest.mark.skipif(not COMPILER, reason="gcc is not installed")
def test_bundle_without_a_wrapper_cannot_move():
    original = build_host_file("-shared -fPIC", ".data.other")
    with pytest.raises(AssemblyError, match="no wrapper"):
        replace(original, GROWN)
    slightly_grown = build_code_object(padding_size=8)
    assert list_contents(replace(original, slightly_grown))[0] == slightly_grown


def test_member_selection():
    on, off = build_code_object("gfx90a:xnack+"), build_code_object("gfx90a:xnack-")
    container = bundle([on, off])
    grown_off = build_code_object("gfx90a:xnack-", padding_size=8)
    assert list_contents(replace(container, grown_off)) == [on, grown_off]
    assert list_contents(replace(container, OLD, index=0)) == [OLD, off]
    for container_data, code_object, index, message in [
        (container, OLD, None, r"2 matching code objects(?s:.*)--index"),
        (container, on, 1, r"is for gfx90a:xnack\+, but code object 1 is for gfx90a:xnack-"),
        (container, OTHER_TARGET, None, "is for gfx942, but the file has"),
        (container, OLD, 2, "has the index 2"),
        (bundle([OLD]), on, None, "is for gfx90a:xnack"),
        (container, assemble(SOURCE).to_object(), None, "relocatable"),
        (container, container, None, "not a code object"),
    ]:
        with pytest.raises(AssemblyError, match=message):
            replace(container_data, code_object, index=index)


def test_interface_changes_are_reported():
    with pytest.warns(InterfaceWarning, match="kernel saxpy is not in the new code object"):
        replace(bundle([OLD]), OTHER_KERNEL)
    Path("bundle").write_bytes(bundle([OLD]))
    Path("new").write_bytes(assemble(SOURCE.replace("global_buffer", "by_value", 1)).to_hsaco())
    result = run_amdgpu("replace", "bundle", "new", "-o", "patched")
    assert result.returncode == 0 and "argument 0 was global_buffer of 8 bytes at offset 0" in result.stderr


@pytest.mark.parametrize("other_target", ["gfx90a", "gfx90a:xnack+"])
def test_conflicting_targets_cannot_be_bundled(other_target):
    with pytest.raises(AssemblyError, match="conflicts with that of <code object 1>"):
        bundle([OLD, build_code_object(other_target)])


@pytest.mark.skipif(not COMPILER, reason="gcc is not installed")
def test_corrupted_host_file_is_rejected_or_patched():
    original, rng, rejected_count = build_host_file("-shared -fPIC -s"), random.Random(1), 0
    for _ in range(100):
        data = bytearray(original)
        for _ in range(6):
            data[rng.choice([rng.randrange(700), -rng.randrange(1, 2000)])] ^= 1 << rng.randrange(8)
        try:
            assert GROWN in replace(data, GROWN)
        except AssemblyError:
            rejected_count += 1
    assert 0 < rejected_count < 100
