"""Comparisons that process many files: in one command, in one process for each, or through the Python API."""

import random
import re
import shlex
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from . import inputs, tools, verify
from .measure import Comparison, Job
from .single_file import build_asm_command, build_llvm_mc_job, build_objdump_job
from .tools import AMDGPU, AMDGPU_CC

PROCESS_MODES = ("process", "process-first", "process-server")


def _build_batch_job(config, sources, process_count):
    output = f"{config.output_directory}/j{process_count}/"
    command = build_asm_command(config.target, sources, output, "-j", str(process_count))
    return Job(f"amdgpu -j {process_count}", [command], is_pinned=process_count == 1)


def _verify_batch(config, sources, outputs, _):
    for source, output in zip(sources, outputs, strict=True):
        verify.verify_sections(inputs.get_object(config.target, source), config.output_directory / output)


def compare_library(config):
    sources = config.get_kernels(40)
    verify_output = partial(_verify_batch, config, sources, [f"j1/{source.stem}.hsaco" for source in sources])
    baseline = build_llvm_mc_job(config, sources, link=True)
    return Comparison(sources, _build_batch_job(config, sources, 1), baseline, verify_output)


def _compare_processes(config, sources, mode, *flags):
    """One `-c` process for each source, as a library's build calls clang. `mode` is one of PROCESS_MODES."""

    def build_script(compiler, suffix):
        arguments = [compiler, "-x", "assembler", "-target", tools.TRIPLE, f"-mcpu={config.target}", *flags, "-c"]
        commands = ([*arguments, path, "-o", config.output_directory / (path.stem + suffix)] for path in sources)
        return ["/bin/sh", "-ec", "\n".join(shlex.join(map(str, command)) for command in commands)]

    def verify_output(_):
        for source in sources:
            verify.verify_sections(*(config.output_directory / (source.stem + suffix) for suffix in (".llvm.o", ".o")))

    command = build_script(AMDGPU_CC, ".o")
    if mode == "process-first":
        cache_directory = shlex.quote(str(config.output_directory / "cache"))
        command[-1] = f"export AMDGPU_CACHE_DIR={cache_directory}; rm -f {cache_directory}/target-*\n{command[-1]}"
    subject = Job("amdgpu", [[AMDGPU, "server", "--"] * (mode == "process-server") + command])
    return Comparison(sources, subject, Job("clang", [build_script(tools.CLANG, ".llvm.o")]), verify_output)


def compare_kernel_processes(mode, config):
    return _compare_processes(config, config.get_kernels(40), mode)


def compare_parallel(config):
    originals = config.get_kernels(40) * 10
    sources = [config.output_directory / f"{index}.s" for index in range(len(originals))]
    for source, original in zip(sources, originals, strict=True):
        source.symlink_to(original)
    verify_output = partial(_verify_batch, config, originals, [f"j2/{source.stem}.hsaco" for source in sources])
    subject, baseline = _build_batch_job(config, sources, 2), _build_batch_job(config, sources, 1)
    return Comparison(sources, subject, baseline, verify_output)


def compare_api(function_name, config):
    """The first file is the warm-up, and is not timed."""
    target, directory, sources = config.target, config.output_directory, config.get_kernels(12)
    if function_name == "disassemble":
        files = [inputs.get_code_object(target, source) for source in sources]
        baseline = build_objdump_job(config, sources[1:])
    else:
        files, baseline = sources, build_llvm_mc_job(config, sources[1:], link=function_name == "assemble")
    verify_result = {
        "assemble": verify.verify_sections,
        "disassemble": verify.verify_round_trip,
        "check": lambda _, result: verify.verify_finding_count(0, result),
    }[function_name]

    def verify_output(_):
        for source in sources[1:]:
            verify_result(inputs.get_object(target, source), directory / source.stem)

    command = [sys.executable, Path(__file__).with_name("api_calls.py"), function_name, target, directory, *files]
    return Comparison(files[1:], Job("amdgpu", [command], reports_time=True), baseline, verify_output)


def _sample_published(directory, max_file_count, config):
    """Return a sample of the sources in `directory` that llvm-mc accepts, and its commands for them."""
    sources, commands = [], []
    candidates = sorted(directory.glob("*.s"))
    random.Random(config.seed).shuffle(candidates)
    for source in candidates:
        reference = config.output_directory / f"{source.stem}.o"
        command = [*tools.build_llvm_mc_command(config.target, source, reference), "-I", directory]
        declared_target = re.search(rb'\.amdgcn_target\s+"[\w-]*--(\w+)', source.read_bytes())
        if len(sources) < max_file_count and (not declared_target or declared_target[1].decode() == config.target):
            with suppress(tools.BenchmarkError):
                tools.run_command(command)
                sources.append(source)
                commands.append(command)
    verify.verify_condition(sources, f"llvm-mc assembles no .s file of {directory} for {config.target}")
    return sources, commands


def compare_published_processes(directory, max_file_count, mode, config):
    sources, _ = _sample_published(directory, max_file_count, config)
    return _compare_processes(config, sources, mode, "-I", directory)


def compare_published(directory, max_file_count, config):
    """`directory` is also the include path."""
    sources, commands = _sample_published(directory, max_file_count, config)
    output = config.output_directory / "subject"

    def verify_output(_):
        for name in (f"{source.stem}.o" for source in sources):
            verify.verify_sections(config.output_directory / name, output / name)

    command = build_asm_command(config.target, sources, f"{output}/", "-j", "1", "-f", "obj", "-I", directory)
    return Comparison(sources, Job("amdgpu", [command]), Job("llvm-mc", commands), verify_output)
