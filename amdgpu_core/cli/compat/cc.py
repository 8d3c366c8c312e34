"""`amdgpu cc` and `amdgpu-cc`: clang-compatible arguments. Builds run it once per file, so it does not import typer."""

import os
import sys
from collections.abc import Sequence

from amdgpu_core.cli.compat.clang_flags import (
    LANGUAGE_ASSEMBLER,
    LANGUAGE_ASSEMBLER_WITH_CPP,
    LANGUAGE_NONE,
    LINKER_ARGUMENT,
    InputFile,
    parse_clang_arguments,
)
from amdgpu_core.cli.compat.options import OptionValues, build_assembler_options, get_last_value, get_warning_policy
from amdgpu_core.cli.console import (
    STANDARD_STREAM,
    UsageError,
    get_input_name,
    print_diagnostics,
    read_input,
    read_input_view,
    write_output,
)
from amdgpu_core.cli.outputs import Output, open_outputs, protect_inputs
from amdgpu_core.diagnostics import Diagnostic, Location
lazy from amdgpu_core.api import link_files
lazy from amdgpu_core.asm.options import AssemblerOptions
lazy from amdgpu_core.cli.compat.linker_flags import parse_linker_arguments
lazy from amdgpu_core.cli.compat.probes import is_probe_text, run_probe
lazy from amdgpu_core.cli.depfile import escape_path, format_make_rule
lazy from amdgpu_core.cli.jobs import Job, JobResult, run_job
lazy from amdgpu_core.cli.preprocessor import run_preprocessor
lazy from amdgpu_core.cli.version import format_version
lazy from amdgpu_core.linker.inputs import LinkInput

_CLANG_VERSION = "22.1.0"
"""Builds enable features by clang's version, so report the version whose command line and output we match."""
_SOURCE_LANGUAGES = (LANGUAGE_ASSEMBLER, LANGUAGE_ASSEMBLER_WITH_CPP)
_LISTING_FLAGS = ("-P", "-C", "-CC", "-dM", "-dD")
"""The preprocessor flags that apply only to the output of -E."""
_USAGE = """usage: amdgpu-cc [options] FILE...

Assembles sources (.s, .S, .asm, or any file after -x assembler), and links them with any objects and archives.

  -target TRIPLE, -mcpu=ID        the ABI and the processor
  -m[no-]wavefrontsize64, -m[no-]xnack, -m[no-]sramecc, -m[no-]cumode, -m[no-]tgsplit
  -mcode-object-version=N         the code object version
  -c                              write an object for each source, and do not link
  -E, -M                          only preprocess, and print the text or its dependencies
  -fsyntax-only                   report errors, and write nothing
  -o FILE                         the output; by default a.out, or STEM.o with -c
  -I DIR, -Wa,-defsym,NAME=VALUE  add an include directory; define a symbol
  -D NAME=VALUE, -U NAME          define or undefine a macro for .S sources
  -Xclangas -target-feature -Xclangas +NAME
                                  enable a processor feature
  -g, -gdwarf-N                   emit DWARF line information
  -fdebug-compilation-dir=DIR, -fdebug-prefix-map=OLD=NEW
                                  change the paths that DWARF records
  -MD, -MF FILE, -MT TARGET       write dependencies for make or ninja
  -L DIR, -lNAME                  link the referenced members of DIR/libNAME.a
  -Xlinker --build-id[=STYLE]     add a note with a hash of the contents
  -s                              omit debug sections and local symbols
  -w, -Wa,--fatal-warnings        suppress warnings, or treat them as errors
  --allow=CODE                    suppress a warning or a kernel check
  @FILE                           read additional arguments from a file
"""


def run_cc(arguments: list[str]) -> int:
    options, inputs = parse_clang_arguments(arguments)
    if "print" in options:
        write_output(STANDARD_STREAM, _format_information(options, get_last_value(options, "print")))
        return 0
    if "verbose" in options:
        sys.stderr.write(_format_information(options, "version"))
    if not inputs:
        if "verbose" in options:
            return 0
        raise UsageError("no input files", "pass - to read standard input")
    protect_inputs(path for path, language in inputs if language != LINKER_ARGUMENT)
    sources = [file for file in inputs if file.language in _SOURCE_LANGUAGES]
    if "E" in options or "M" in options:
        return _preprocess_sources(options, sources)
    _warn_unused_arguments(options, inputs)
    if "syntax-only" in options:
        no_output = Output(STANDARD_STREAM, 1)
        return max((_assemble_source(options, file, no_output, "program").exit_status for file in sources), default=0)
    return _assemble_objects(options, sources) if "c" in options else _assemble_and_link(options, inputs)


def _format_information(options: OptionValues, subject: str) -> str:
    """MIOpen, CMake and hipBLASLt search the version for `clang`, its number or the triple."""
    triple = get_last_value(options, "triple", "amdgcn-amd-amdhsa")
    if subject == "version":
        return f"{format_version()}, compatible with clang version {_CLANG_VERSION}\nTarget: {triple}\n"
    return {"help": _USAGE, "version-number": f"{_CLANG_VERSION}\n", "triple": f"{triple}\n"}[subject]


def _warn_unused_arguments(options: OptionValues, inputs: list[InputFile]) -> None:
    languages = {file.language for file in inputs}
    warnings = [
        (f"{path} is not linked, because of -c", "")
        for path, language in inputs
        if language == LANGUAGE_NONE and "c" in options
    ]
    has_macros = any(argument.startswith("-D") for argument in options.get("cpp", ()))
    if has_macros and LANGUAGE_ASSEMBLER_WITH_CPP not in languages and LANGUAGE_ASSEMBLER in languages:
        warnings.append(("-D has no effect on assembly", "define a symbol with -Wa,-defsym,NAME=VALUE"))
    if "quiet" not in options and "no-warn" not in options:
        print_diagnostics(
            Diagnostic("warning", "unused-argument", message, Location("amdgpu"), hint) for message, hint in warnings
        )


def _preprocess_sources(options: OptionValues, sources: list[InputFile]) -> int:
    """Write the preprocessed text of `sources`, or with -M, their dependencies."""
    if not sources:
        raise UsageError("no source files to preprocess", "for other suffixes, pass -x assembler-with-cpp")
    assembler_options, texts, rules = build_assembler_options(options), [], []
    for path, _ in sources:
        result = run_preprocessor(read_input(path), path, assembler_options, options.get("cpp", ()))
        print_diagnostics(() if "no-warn" in options else result.warnings)
        texts.append(os.fsdecode(result.text[:]))
        rules.append(_format_rule(options, _replace_suffix(os.path.basename(path), ".o"), [path], result.includes))
    output_path = get_last_value(options, "o", STANDARD_STREAM)
    if "M" in options:
        write_output(get_last_value(options, "depfile", output_path), "".join(rules))
        return 0
    depfile_stem = os.path.basename(sources[0].path) if output_path == STANDARD_STREAM else output_path
    with open_outputs([output_path, *_get_depfile_paths(options, [depfile_stem])]) as outputs:
        for output, content in zip(outputs, (texts, rules), strict=False):
            output.write_text("".join(content))
    return 0


def _assemble_objects(options: OptionValues, sources: list[InputFile]) -> int:
    object_paths = [get_last_value(options, "o", _replace_suffix(os.path.basename(path), ".o")) for path, _ in sources]
    if len(set(object_paths)) < len(object_paths):
        path = next(path for path in object_paths if object_paths.count(path) > 1)
        raise UsageError(f"several sources would be written to {path}", "assemble them separately, or omit -c")
    depfile_paths = _get_depfile_paths(options, object_paths)
    with open_outputs([*object_paths, *depfile_paths]) as outputs:
        exit_status = 0
        rules_by_depfile: dict[Output, list[str]] = {}
        for index, source in enumerate(sources):
            result = _assemble_source(options, source, outputs[index], "obj")
            exit_status = max(exit_status, result.exit_status)
            if depfile_paths and not result.exit_status:
                depfile = outputs[-1 if "depfile" in options else len(sources) + index]
                rule = _format_rule(options, object_paths[index], [source.path], result.includes)
                rules_by_depfile.setdefault(depfile, []).append(rule)
        for depfile, rules in rules_by_depfile.items():
            depfile.write_text("".join(rules))
    return exit_status


def _assemble_and_link(options: OptionValues, inputs: list[InputFile]) -> int:
    output_path = get_last_value(options, "o", "a.out")
    sources = [file for file in inputs if file.language in _SOURCE_LANGUAGES]
    with open_outputs([output_path, *_get_depfile_paths(options, [output_path])]) as (output, *depfiles):
        if len(inputs) == len(sources) == 1:  # The job can report the source line of an undefined symbol.
            results, input_paths = [_assemble_source(options, sources[0], output, "hsaco")], [sources[0].path]
        else:
            results, input_paths = _link_inputs(options, inputs, output)
        if exit_status := max((result.exit_status for result in results), default=0):
            return exit_status
        for depfile in depfiles:
            includes = [path for result in results for path in result.includes]
            depfile.write_text(_format_rule(options, output_path, input_paths, includes))
    return 0


def _link_inputs(options: OptionValues, inputs: list[InputFile], output: Output) -> tuple[list[JobResult], list[str]]:
    """Assemble the sources, and link unless one fails. Return their results, and the paths of all input files."""
    # No argument can contain NUL, so it marks the input files, whose paths may look like flags.
    link_options, linker_inputs = parse_linker_arguments(
        [file.path if file.language == LINKER_ARGUMENT else f"\0{index}" for index, file in enumerate(inputs)]
    )
    if not linker_inputs:
        raise UsageError("no input files", "pass - to read standard input")
    files, results, paths = [], [], []
    for path, is_whole_archive in linker_inputs:
        file = inputs[int(path[1:])] if path.startswith("\0") else InputFile(path, LANGUAGE_NONE)
        paths.append(file.path)
        if file.language == LANGUAGE_NONE:
            files.append(LinkInput(get_input_name(file.path), read_input_view(file.path), is_whole_archive))
            continue
        results.append(result := _assemble_source(options, file, output, "program"))
        if result.program:
            files.append(LinkInput(get_input_name(file.path), result.program.to_object()))
    if len(files) == len(linker_inputs):
        output.write_binary(link_files(files, link_options))
    return results, paths


def _assemble_source(options: OptionValues, source: InputFile, output: Output, output_format: str) -> JobResult:
    job = Job(source.path, output, output_format, AssemblerOptions(), warning_policy=get_warning_policy(options))
    if source.language == LANGUAGE_ASSEMBLER_WITH_CPP:
        arguments = tuple(argument for argument in options.get("cpp", ()) if argument not in _LISTING_FLAGS)
        job = job._replace(preprocessor_arguments=arguments)
    if output.name == os.devnull or (source.path == STANDARD_STREAM and "o" not in options):
        job = job._replace(text=read_input(source.path))
    if job.text is not None and is_probe_text(job.text):
        result = run_probe(job, options)
    else:
        result = run_job(job._replace(options=build_assembler_options(options)))
    print_diagnostics(result.diagnostics)
    return result


def _get_depfile_paths(options: OptionValues, output_paths: list[str]) -> list[str]:
    """Return an empty list without -MD, the value of -MF if specified, and otherwise a path for each output."""
    if "write-depfile" not in options:
        return []
    return (
        [get_last_value(options, "depfile")]
        if "depfile" in options
        else [_replace_suffix(path, ".d") for path in output_paths]
    )


def _format_rule(options: OptionValues, output_path: str, input_paths: list[str], includes: Sequence[str]) -> str:
    goals = " ".join([*options.get("literal-goal", ()), *map(escape_path, options.get("goal", ()))])
    return format_make_rule(goals or escape_path(output_path), input_paths, includes)


def _replace_suffix(path: str, suffix: str) -> str:
    return os.path.splitext(path)[0] + suffix
