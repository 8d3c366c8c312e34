"""Comparisons that run one command on one file."""

import re
import shutil
import sys
from functools import partial
from pathlib import Path

from . import inputs, tools, verify
from .configuration import GENERATIONS, get_tiny_source
from .measure import Comparison, Job
from .tools import AMDGPU, AMDGPU_CC, AMDGPU_MC

_IMPORT_SCRIPT = "import typer, pluggy, importlib.metadata as m; m.entry_points(group='console_scripts')"


def build_asm_command(target, sources, output, *flags):
    return [AMDGPU, "asm", "--target", target, *flags, *sources, "-o", output]


def build_llvm_mc_job(config, sources, link=False):
    object_path, commands = config.output_directory / "llvm.o", []
    for source in sources:
        commands.append(tools.build_llvm_mc_command(config.target, source, object_path))
        commands += [tools.build_lld_command(object_path, object_path.with_suffix(".hsaco"))] * link
    return Job("llvm-mc, ld.lld" if link else "llvm-mc", commands)


def build_objdump_job(config, sources):
    if config.target == GENERATIONS["gfx6_7"]:  # LLVM has no disassembler for it
        return build_llvm_mc_job(config, sources)
    binaries = [inputs.get_code_object(config.target, source) for source in sources]
    return Job("llvm-objdump -d", [[tools.OBJDUMP, "-d", binary] for binary in binaries])


def _compare_build(config, source, build_command, baseline):
    """`build_command` takes the output path."""
    output, reference = config.output_directory / "subject.o", inputs.get_object(config.target, source)
    subject = Job("amdgpu", [build_command(output)])
    return Comparison([source], subject, baseline, lambda _: verify.verify_sections(reference, output))


def compare_asm(config, source):
    build_command = partial(build_asm_command, config.target, [source])
    return _compare_build(config, source, build_command, build_llvm_mc_job(config, [source]))


def compare_block(config, source):
    """LLVM has no kernel blocks, so the baseline is its time to assemble the plain assembly."""
    plain_source = config.output_directory / "plain.s"
    tools.run_command([AMDGPU, "asm", "--target", config.target, "--format", "asm", source, "-o", plain_source])
    output, reference = config.output_directory / "subject.o", config.output_directory / "reference.o"
    tools.run_command(tools.build_llvm_mc_command(config.target, plain_source, reference))
    subject = Job("amdgpu", [build_asm_command(config.target, [source], output)])
    baseline = build_llvm_mc_job(config, [plain_source])
    return Comparison([source], subject, baseline, lambda _: verify.verify_sections(reference, output))


def compare_mc(config, source):
    def build_command(output):
        return [AMDGPU_MC, *tools.build_mc_arguments(config.target, source, output)]

    return _compare_build(config, source, build_command, build_llvm_mc_job(config, [source]))


def compare_cc(config, source):
    arguments = ["-x", "assembler", "-target", tools.TRIPLE, f"-mcpu={config.target}", source, "-o"]
    baseline = Job("clang", [[tools.CLANG, *arguments, config.output_directory / "llvm.hsaco"]])
    return _compare_build(config, source, lambda output: [AMDGPU_CC, *arguments, output], baseline)


def compare_link(config, source):
    object_path = inputs.get_object(config.target, source)
    baseline = Job("ld.lld", [tools.build_lld_command(object_path, config.output_directory / "llvm.hsaco")])
    comparison = _compare_build(config, source, lambda output: [AMDGPU, "link", object_path, "-o", output], baseline)
    return comparison._replace(inputs=[object_path])


def compare_disasm(config, source):
    binary, reference = inputs.get_code_object(config.target, source), inputs.get_object(config.target, source)
    subject, baseline = Job("amdgpu", [[AMDGPU, "disasm", binary]]), build_objdump_job(config, [source])
    return Comparison([binary], subject, baseline, partial(verify.verify_round_trip, reference))


def compare_info(config, source):
    binary, reference = inputs.get_code_object(config.target, source), inputs.get_object(config.target, source)
    subject = Job("amdgpu", [[AMDGPU, "info", binary]])
    baseline = Job("llvm-readelf --notes", [[tools.READELF, "--notes", binary]])
    return Comparison([binary], subject, baseline, partial(verify.verify_kernel_names, reference))


def compare_extract(config, source):
    directory = config.output_directory
    library = directory / "library.so"
    library.symlink_to(inputs.get_host_library(config.target, source))  # llvm-objdump writes next to its input

    def verify_output(_):
        patterns = ("extracted/*", "library.so?*")
        actual, expected = ([path.read_bytes() for path in directory.glob(pattern)] for pattern in patterns)
        verify.verify_condition(actual and actual == expected, "the code objects differ from LLVM's")

    subject = Job("amdgpu", [[AMDGPU, "extract", library, "-o", directory / "extracted"]])
    baseline = Job("llvm-objdump --offloading", [[tools.OBJDUMP, "--offloading", library]])
    return Comparison([library], subject, baseline, verify_output)


def compare_bundle(config, source):
    binary, directory = inputs.get_code_object(config.target, source), config.output_directory
    subject = Job("amdgpu", [[AMDGPU, "bundle", binary, "-o", directory / "ours.hipfb"]])
    baseline = Job(
        "clang-offload-bundler", [tools.build_bundler_command(config.target, binary, directory / "llvm.hipfb")]
    )

    def verify_output(_):
        actual, expected = ((directory / name).read_bytes() for name in ("ours.hipfb", "llvm.hipfb"))
        verify.verify_condition(actual == expected, "the bundle differs from clang's")

    return Comparison([binary], subject, baseline, verify_output)


def compare_replace(config, source):
    """LLVM cannot patch a library, so the baseline is the two steps of bundling and storing a section."""
    directory, library = config.output_directory, inputs.get_host_library(config.target, source)
    binary, bundle_path = inputs.get_code_object(config.target, source), directory / "llvm.hipfb"
    subject = Job("amdgpu", [[AMDGPU, "replace", library, binary, "--index", "0", "-o", directory / "ours.so"]])
    commands = [
        tools.build_bundler_command(config.target, binary, bundle_path),
        [tools.OBJCOPY, f"--update-section=.hip_fatbin={bundle_path}", library, directory / "llvm.so"],
    ]

    def verify_output(_):
        is_replaced = binary.read_bytes() in (directory / "ours.so").read_bytes()
        verify.verify_condition(is_replaced, "the library lacks the new code object")

    return Comparison([library], subject, Job("clang-offload-bundler, llvm-objcopy", commands), verify_output)


def compare_check(config, source, finding_count=0):
    """LLVM has no checker, so the baseline is its time to assemble the file."""
    command = [AMDGPU, "check", "--json", "--target", config.target, source]
    subject, baseline = Job("amdgpu", [command], min(finding_count, 1)), build_llvm_mc_job(config, [source])
    return Comparison([source], subject, baseline, partial(verify.verify_finding_count, finding_count))


compare_failing_check = partial(compare_check, finding_count=1)


def compare_check_with_asm(config, source):
    """The baseline is our own assembler, which loads no plugin once the start-up cache is warm."""
    baseline = compare_asm(config, source).subject._replace(name="amdgpu asm")
    return compare_failing_check(config, source)._replace(baseline=baseline)


def _build_checked_asm_job(config, source):
    command = build_asm_command(config.target, [source], config.output_directory / "checked.o", "--check")
    return Job("amdgpu asm --check", [command])


def compare_insertion(flags, config, source):
    """LLVM inserts nothing, so the baseline assembles and checks the source that still has the compiler's waits."""
    stripped, output = inputs.get_source_without_waits(source), config.output_directory / "subject.o"
    subject = Job("amdgpu", [build_asm_command(config.target, [stripped], output, *flags)])
    baseline = _build_checked_asm_job(config, source)
    return Comparison([stripped], subject, baseline, lambda _: tools.run_command([AMDGPU, "check", output]))


def compare_fix(config, source):
    stripped, copy = inputs.get_source_without_waits(source), config.output_directory / "fixed.s"
    subject = Job("amdgpu", [["cp", stripped, copy], [AMDGPU, "check", "--fix", copy]])
    baseline = _build_checked_asm_job(config, source)
    return Comparison([stripped], subject, baseline, lambda _: tools.run_command([AMDGPU, "check", copy]))


def compare_analyze(config, source, finding_count=0):
    """LLVM has no such analysis, so the baseline is `check`."""
    subject = Job("amdgpu", [[AMDGPU, "analyze", "--json", "--target", config.target, source]])
    baseline = compare_check(config, source, finding_count).subject._replace(name="amdgpu check")
    return Comparison([source], subject, baseline, verify.verify_live_counts)


def compare_diff(config, source):
    """The new version has one more instruction. The baseline only disassembles both."""
    edited = config.output_directory / f"edited-{source.name}"
    edited.write_text(re.sub(r"(?m)^\s*s_endpgm", r"s_sleep 7\n\g<0>", source.read_text(), count=1))
    binaries = [inputs.get_code_object(config.target, source), edited.with_suffix(".hsaco")]
    tools.run_command(tools.build_llvm_mc_command(config.target, edited, edited.with_suffix(".o")))
    tools.run_command(tools.build_lld_command(edited.with_suffix(".o"), binaries[1]))
    subject, baseline = Job("amdgpu", [[AMDGPU, "diff", *binaries]], 1), build_objdump_job(config, [source, source])

    def verify_output(output):
        changes = re.findall(r"(?m)^[-+]\t.*", output.read_text())
        verify.verify_condition(changes == ["+\ts_sleep 7"], f"expected one added line, got {changes[:5]}")

    return Comparison(binaries, subject, baseline, verify_output)


def compare_startup(compare_command, config):
    baseline = Job("the bare imports", [[sys.executable, "-c", _IMPORT_SCRIPT]])
    return compare_command(config, get_tiny_source(config))._replace(baseline=baseline)


def compare_scaling(compare_command, style, size, config):
    """The baseline is the same command on a tenth of the input."""
    small_config = config._replace(output_directory=config.output_directory / "tenth")
    small_config.output_directory.mkdir()
    small_job = compare_command(small_config, config.get_source(style, size, 200)).subject
    comparison = compare_command(config, config.get_source(style, 10 * size))
    return comparison._replace(baseline=small_job._replace(name="a tenth of the input"))


def compare_edit(config, source):
    """From an edit to its diagnostics. Without a language server, an editor would run llvm-mc on the file.

    The script verifies the diagnostics itself.
    """
    source = Path(shutil.copy(source, config.output_directory))
    tools.run_command([AMDGPU, "check", "--fix", "--target", config.target, source])  # The generator omits waits.
    command = [sys.executable, Path(__file__).with_name("lsp_edits.py"), AMDGPU, config.target, source]
    subject = Job("amdgpu", [command], reports_time=True)
    return Comparison([source], subject, build_llvm_mc_job(config, [source]), lambda _: None)
