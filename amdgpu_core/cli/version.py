"""The output of `--version`."""

from importlib.metadata import version

from amdgpu_core.support import hash_map


def is_compiled() -> bool:
    return not hash_map.__file__.endswith(".py")


def format_version() -> str:
    build = "compiled" if is_compiled() else "uncompiled, many times slower; install a C compiler and reinstall"
    return f"amdgpu {version('amdgpu-asm')} ({build})"
