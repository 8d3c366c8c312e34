"""Code objects in the containers that LLVM's tools write, other than plain bundles."""

import shutil
import subprocess

import pytest
from helpers import PROJECT_ROOT

from amdgpu_core import ArgumentInfo, AssemblyError, KernelInfo, assemble, bundle, check, disassemble, extract, info

requires_tools = pytest.mark.skipif(
    not shutil.which("clang-offload-bundler-22"), reason="clang-tools-22 is not installed"
)
RACY_SOURCE = ".type f,@function\nf: global_load_dword v0, v[0:1], off\nv_mov_b32 v1, v0\ns_endpgm"
CODE_OBJECTS = {name: assemble(RACY_SOURCE, name).to_hsaco() for name in ("gfx90a", "gfx11-generic", "gfx1101")}
PACKAGE_COMMAND = "llvm-offload-binary-22 -o package " + " ".join(
    f"--image=file={name}.o,triple=amdgcn-amd-amdhsa,arch={name},kind=hip" for name in CODE_OBJECTS
)
HOST_COMMAND = "clang-22 --target=x86_64-linux-gnu -c -x c /dev/null -o host.o"
EMBED_COMMAND = f"{PACKAGE_COMMAND} && {HOST_COMMAND} -Xclang -fembed-offload-object=package"
COMMANDS = {
    "package": PACKAGE_COMMAND,
    "host.o": EMBED_COMMAND,
    "hosts.a": f"{EMBED_COMMAND} && echo text > notes && llvm-ar-22 rc hosts.a notes host.o",
    "devices.a": "llvm-ar-22 rc devices.a " + " ".join(f"{name}.o" for name in CODE_OBJECTS),
    "sections.o": f"{HOST_COMMAND} && clang-offload-bundler-22 -type=o -output=sections.o -input=host.o "
    + " ".join(f"-input={name}.o" for name in CODE_OBJECTS)
    + " -targets=host-x86_64-unknown-linux-gnu,"
    + ",".join(f"hip-amdgcn-amd-amdhsa--{name}" for name in CODE_OBJECTS),
}


@requires_tools
@pytest.mark.parametrize("file_name", COMMANDS)
def test_container_formats(file_name, tmp_path):
    for name, content in CODE_OBJECTS.items():
        (tmp_path / f"{name}.o").write_bytes(content)
    subprocess.run(COMMANDS[file_name], shell=True, cwd=tmp_path, check=True)
    data = (tmp_path / file_name).read_bytes()
    assert {member.target: member.data for member in extract(data)} == CODE_OBJECTS
    assert [member.target for member in extract(data, "gfx1101")] == ["gfx1101"]
    assert disassemble(data, "gfx1100") == disassemble(CODE_OBJECTS["gfx11-generic"])
    assert len(check(data, "gfx1100")) == 1
    with pytest.raises(AssemblyError):
        extract(data[: len(data) - 40])


def test_generic_member_serves_only_its_processors():
    data = bundle(CODE_OBJECTS.values())
    assert [(member.index, member.target) for member in extract(data, "gfx1150")] == [(1, "gfx11-generic")]
    with pytest.raises(AssemblyError, match="no code object for gfx1200"):
        extract(data, "gfx1200")
    two_bundles = data + bundle([CODE_OBJECTS["gfx11-generic"]])
    assert [member.index for member in extract(two_bundles, "gfx1101")] == [2, 3]


def test_info_keys_match_the_declared_type():
    (kernel,) = info(assemble((PROJECT_ROOT / "examples/saxpy_gfx90a.s").read_text()).to_hsaco())
    assert list(kernel) == list(KernelInfo.__annotations__) and kernel["name"] == "saxpy"
    assert list(kernel["arguments"][0]) == list(ArgumentInfo.__annotations__)
