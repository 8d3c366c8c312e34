"""The programs under comparison: amdgpu's in this environment, and LLVM's under their Debian names."""

import subprocess
import sysconfig
from pathlib import Path

TRIPLE = "amdgcn-amd-amdhsa"
AMDGPU, AMDGPU_MC, AMDGPU_CC = (Path(sysconfig.get_path("scripts"), f"amdgpu{tool}") for tool in ("", "-mc", "-cc"))
LLVM_MC, CLANG, LLD, OBJDUMP, READELF, OBJCOPY, BUNDLER = LLVM_TOOLS = [
    f"{name}-22"
    for name in ("llvm-mc", "clang", "ld.lld", "llvm-objdump", "llvm-readelf", "llvm-objcopy", "clang-offload-bundler")
]


class BenchmarkError(Exception):
    """A command failed, or an output is incorrect."""


def run_command(command, stdin=""):
    result = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, text=True, errors="replace")
    if result.returncode:
        raise BenchmarkError(result.stderr)
    return result.stdout


def build_mc_arguments(target, source, output):
    return [f"-triple={TRIPLE}", f"-mcpu={target}", "-filetype=obj", source, "-o", output]


def build_llvm_mc_command(target, source, output):
    return [LLVM_MC, *build_mc_arguments(target, source, output)]


def build_lld_command(object_path, output):
    return [LLD, "-shared", object_path, "-o", output]


def build_bundler_command(target, code_object, output):
    targets = f"-targets=host-x86_64-unknown-linux-gnu,hipv4-{TRIPLE}--{target}"
    inputs = ["-input=/dev/null", f"-input={code_object}"]
    return [BUNDLER, "-type=o", "-bundle-align=4096", targets, *inputs, f"-output={output}"]
