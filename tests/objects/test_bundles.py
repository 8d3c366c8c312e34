"""Code objects inside offload bundles and HIP programs."""

import hashlib
import json
import random
import struct
import zlib
from compression import zstd

import pytest
from helpers import PROJECT_ROOT, run_amdgpu

from amdgpu_core import AssemblyError, assemble, disassemble, extract
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.elf.model import SHF_ALLOC, ElfHeader, ObjectFile, Section
from amdgpu_core.objects.elf.writer import write_object
from amdgpu_core.objects.offload.containers import iterate_members
from amdgpu_core.support import limits

CODE_OBJECTS = {
    name: assemble((PROJECT_ROOT / f"examples/saxpy_{name}.s").read_text()).to_hsaco() for name in ("gfx90a", "gfx1100")
}


def build_bundle(code_objects=CODE_OBJECTS):
    entries = {b"host-x86_64-unknown-linux-gnu-": b""}
    entries |= {f"hipv4-amdgcn-amd-amdhsa--{name}".encode(): data for name, data in code_objects.items()}
    header, offset = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(entries)), 512
    for name, data in entries.items():
        header += struct.pack("<QQQ", offset, len(data), len(name)) + name
        offset += len(data)
    return header.ljust(512, b"\0") + b"".join(entries.values())


def compress_bundle(uncompressed, version=3, method=1, size=None):
    compressed = (zlib.compress, zstd.compress)[method](uncompressed)
    layout = {1: "<I", 2: "<II", 3: "<QQ"}[version]
    sizes = (16 + struct.calcsize(layout) + len(compressed), size or len(uncompressed))[version == 1 :]
    digest = hashlib.md5(uncompressed).digest()[:8]
    return b"CCOB" + struct.pack("<HH", version, method) + struct.pack(layout, *sizes) + digest + compressed


def build_host_file(*bundles):
    section = Section(
        ".hip_fatbin", flags=SHF_ALLOC, data=b"".join(bundle_data + bytes(100) for bundle_data in bundles)
    )
    data = write_object(ObjectFile(ElfHeader(0, 0, 0), [section], []))
    return data[:16] + struct.pack("<HH", 2, 62) + data[20:]  # an executable for x86-64


CONTAINERS = {"plain": build_bundle(), "host": build_host_file(compress_bundle(build_bundle()))}
CONTAINERS |= {
    f"v{version} {method}": compress_bundle(build_bundle(), version, method)
    for version in (1, 2, 3)
    for method in (0, 1)
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_container_formats(container):
    assert {member.target: member.data for member in extract(CONTAINERS[container])} == CODE_OBJECTS
    assert disassemble(CONTAINERS[container], "gfx1100") == disassemble(CODE_OBJECTS["gfx1100"])


def test_code_object_selection():
    other_code_object = assemble(
        (PROJECT_ROOT / "examples/saxpy_gfx90a.s").read_text().replace("saxpy", "other")
    ).to_hsaco()
    data = build_host_file(compress_bundle(build_bundle(), version=1), build_bundle({"gfx90a": other_code_object}))
    assert "other:" in disassemble(data, index=2) == disassemble(other_code_object)
    assert "other:" in disassemble(data, kernel="other")
    for options, message in [
        ({"target": "gfx90a"}, r"2 matching code objects(?s:.*)0 \(gfx90a\), 2 \(gfx90a\)"),
        ({"target": "gfx942"}, "it contains code objects for gfx90a, gfx1100"),
        ({"target": "gfx1100", "kernel": "other"}, "the code for gfx1100 has no kernel named other"),
    ]:
        with pytest.raises(AssemblyError, match=message):
            disassemble(data, **options)


def test_extract_and_info(tmp_path):
    (tmp_path / "app.so").write_bytes(
        build_host_file(build_bundle({**CODE_OBJECTS, "../../\x1b[2J/x": CODE_OBJECTS["gfx90a"]}))
    )
    result = run_amdgpu("extract", "app.so", "-o", "out", cwd=tmp_path)
    assert result.returncode == 0 and "\x1b" not in result.stdout
    extracted_files = {path.relative_to(tmp_path).as_posix(): path.read_bytes() for path in tmp_path.rglob("*.hsaco")}
    assert extracted_files == {
        "out/app-0-gfx90a.hsaco": CODE_OBJECTS["gfx90a"],
        "out/app-1-gfx1100.hsaco": CODE_OBJECTS["gfx1100"],
        "out/app-2-________2__x.hsaco": CODE_OBJECTS["gfx90a"],
    }
    (kernel,) = json.loads(run_amdgpu("info", "app.so", "-t", "gfx1100", "--json", cwd=tmp_path).stdout)
    assert [kernel[key] for key in ("index", "target", "name", "wave_size")] == [1, "gfx1100", "saxpy", 32]


@pytest.mark.parametrize("method", [0, 1])
def test_decompressed_size_is_bounded(method, monkeypatch):
    with pytest.raises(Rejected, match="does not decompress to the size"):
        list(iterate_members(compress_bundle(bytes(1 << 20), method=method, size=100)))
    with pytest.raises(limits.LimitExceededError):
        list(iterate_members(compress_bundle(build_bundle(), method=method, size=limits.BUNDLE_BYTES + 1)))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2 * len(build_bundle()))
    with pytest.raises(limits.LimitExceededError):
        list(iterate_members(compress_bundle(build_bundle(), method=method) * 3))


@pytest.mark.parametrize("container", ["plain", "host", "v2 0"])
def test_corrupted_container_is_rejected_or_yields_the_original_code(container):
    rng, original, rejected_count = random.Random(container), CONTAINERS[container], 0
    for trial in range(300):
        data = bytearray(original if trial % 3 else original[: rng.randrange(1, len(original))])
        data[rng.randrange(min(len(data), 200))] ^= 1 << rng.randrange(8)
        try:
            code_objects = [member.data for member in extract(data)]
        except AssemblyError:
            rejected_count += 1
        else:
            assert container == "plain" or code_objects == list(CODE_OBJECTS.values())
    assert rejected_count > 100


def test_extract_loads_no_plugins(tmp_path, monkeypatch):
    (tmp_path / "host").write_bytes(CONTAINERS["host"])
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    result = run_amdgpu("extract", tmp_path / "host")
    assert "gfx90a" in result.stdout
    assert "amdgpu_core.objects.offload.bundles" in result.stderr and "pluggy" not in result.stderr
