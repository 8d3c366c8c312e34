"""Input files, which are generated from a seed on first use and cached outside the checkout."""

import os
import random
import re
import struct
from pathlib import Path

from . import compiled, synthetic, tools

CACHE_DIRECTORY = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "amdgpu-benchmarks"

SOURCE_GENERATORS = {
    "compiled": compiled.compile_kernels,
    "debug": compiled.compile_debug_kernels,
    "generated": synthetic.generate_gemm,
    "macros": synthetic.generate_macros,
    "literals": synthetic.generate_literals,
    "reassigned": synthetic.generate_reassignments,
    "images": synthetic.generate_image_instructions,
    "matrices": synthetic.generate_matrix_instructions,
    "vopd": synthetic.generate_dual_instructions,
    "longs": synthetic.generate_longs,
    "block": synthetic.generate_kernel_block,
    "one_missing_wait": synthetic.generate_missing_wait,
}
"""By style. The style's name is part of the random seed, so changing it changes the inputs."""


def _get_cached_file(path, write_file):
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary = path.with_name(f"{path.name}.{os.getpid()}")  # an interrupted run must not leave a partial file
        write_file(temporary)
        temporary.replace(path)
    return path


def get_source(style, seed, target, size, variant=0):
    name = f"{style}-{target}-{size}-{variant}"
    rng = random.Random(f"{seed} {name}")
    path = CACHE_DIRECTORY / f"seed-{seed}" / f"{name}.s"
    return _get_cached_file(path, lambda path: path.write_text(SOURCE_GENERATORS[style](rng, target, size)))


def get_kernels(seed, target, count):
    """Return `count` files of compiler output, with a different kernel in each."""
    return [get_source("compiled", seed, target, 1, variant) for variant in range(count)]


def get_duplicated_source(source, count):
    path = source.with_stem(f"{source.stem}-x{count}")
    return _get_cached_file(path, lambda path: path.write_text(compiled.duplicate_functions(source.read_text(), count)))


def get_source_without_waits(source):
    """The lines of a PC-relative sequence stay, because its addends count them."""
    sequence = r"^\ts_get_?pc.*\n(?:.*\n)*?.*(?:@hi|@rel64|@gotpcrel\+|>>32).*\n"
    pattern = rf"(?m)({sequence})|^\t(?:s_wait|[sv]_nop|s_delay_alu).*\n"
    path = source.with_stem(f"{source.stem}-without-waits")
    return _get_cached_file(path, lambda path: path.write_text(re.sub(pattern, r"\1", source.read_text())))


def get_object(target, source):
    return _get_cached_file(
        source.with_suffix(".o"), lambda path: tools.run_command(tools.build_llvm_mc_command(target, source, path))
    )


def get_code_object(target, source):
    def write_code_object(path):
        tools.run_command(tools.build_lld_command(get_object(target, source), path))

    return _get_cached_file(source.with_suffix(".hsaco"), write_code_object)


def get_host_library(target, source):
    """Return a shared library for the host with the code object in an offload bundle, as HIP builds it."""
    magic, name, start = b"__CLANG_OFFLOAD_BUNDLE__", f"hipv4-{tools.TRIPLE}--{target}".encode(), 4096

    def write_bundle(path):
        code = get_code_object(target, source).read_bytes()
        path.write_bytes((magic + struct.pack("<4Q", 1, start, len(code), len(name)) + name).ljust(start, b"\0") + code)

    def write_library(path):
        bundle, host_object = (
            _get_cached_file(source.with_suffix(".bundle"), write_bundle),
            source.with_suffix(".host.o"),
        )
        section = f'.section .hip_fatbin,"a"\n.p2align 12\n.incbin "{bundle.name}"\n'
        command = [tools.LLVM_MC, "-triple=x86_64-linux-gnu", "-filetype=obj", "-I", bundle.parent, "-o", host_object]
        tools.run_command(command, section)
        tools.run_command(tools.build_lld_command(host_object, path))

    return _get_cached_file(source.with_suffix(".so"), write_library)
