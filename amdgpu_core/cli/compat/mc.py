"""`amdgpu mc` and `amdgpu-mc`: llvm-mc's arguments. Builds run it once per file, so it does not import typer."""

from amdgpu_core.cli.compat.options import (
    OptionValues,
    build_assembler_options,
    get_last_value,
    get_warning_policy,
    read_option_value,
)
from amdgpu_core.cli.compat.response_files import expand_response_files
from amdgpu_core.cli.console import (
    EXIT_BAD_INPUT,
    STANDARD_STREAM,
    UsageError,
    get_input_name,
    print_diagnostics,
    read_input,
    write_output,
)
from amdgpu_core.cli.outputs import open_outputs, protect_inputs
from amdgpu_core.diagnostics import nearest
lazy from amdgpu_core.cli.jobs import Job, run_job
lazy from amdgpu_core.cli.version import format_version
lazy from amdgpu_core.disasm.byte_lists import disassemble_byte_list
lazy from amdgpu_core.syntax.sources import normalize_source

_USAGE = """usage: amdgpu-mc [options] [FILE]

  -triple=TRIPLE, -arch=amdgcn    the ABI: amdgcn-amd-amdhsa, amdgcn--amdpal or amdgcn-mesa-mesa3d
  -mcpu=NAME, -mattr=+A,-B        the processor and its features
  -amdhsa-code-object-version=N   the code object version
  -filetype=asm|obj|null          a listing (the default), a relocatable object, or nothing
  -show-encoding                  print each instruction's bytes in the listing
  -disassemble                    read bytes, such as 0x00,0x00,0x80,0xbf, and print instructions
  -o FILE                         the output; by default, standard output
  -I DIR, -defsym NAME=VALUE      add an include directory; define a symbol
  -g, -dwarf-version=N            emit DWARF line information
  -fdebug-compilation-dir=DIR, -fdebug-prefix-map=OLD=NEW
                                  change the paths that DWARF records
  -no-warn, -fatal-warnings       suppress warnings, or treat them as errors
  --allow=CODE                    suppress a warning or a kernel check
  @FILE                           read additional arguments from a file
"""
_VALUE_OPTIONS = (
    *("triple", "arch", "mcpu", "mattr", "amdhsa-code-object-version", "filetype", "o", "I", "defsym", "allow"),
    *("dwarf-version", "fdebug-compilation-dir", "fdebug-prefix-map"),
)
_IGNORED_OPTIONS = ("assemble", "position-independent", "no-deprecated-warn")
_SWITCHES = ("show-encoding", "disassemble", "g", "no-warn", "fatal-warnings", "help", "version", *_IGNORED_OPTIONS)
_SHORT_OPTIONS = {"W": "no-warn", "h": "help"}
_BOOLEAN_VALUES = {"": True, "true": True, "1": True, "false": False, "0": False}
_FORMATS_BY_FILE_TYPE = {"asm": "text", "obj": "obj", "null": "program"}


def _parse_arguments(arguments: list[str]) -> dict[str, list[str]]:
    """Return the values of each option, with the inputs under the key `""`. As in LLVM, `-x` and `--x` are equal."""
    options: dict[str, list[str]] = {}
    remaining_arguments = expand_response_files(arguments)
    for argument in remaining_arguments:
        name, separator, value = argument.lstrip("-").partition("=")
        name = _SHORT_OPTIONS.get(name, name)
        if argument == "--":
            options.setdefault("", []).extend(remaining_arguments)
        elif argument == STANDARD_STREAM or not argument.startswith("-"):
            options.setdefault("", []).append(argument)
        elif name in _VALUE_OPTIONS:
            options.setdefault(name, []).append(
                value if separator else read_option_value(argument, remaining_arguments)
            )
        elif argument.startswith("-I"):
            options.setdefault("I", []).append(argument[2:])
        elif name not in _SWITCHES or value.lower() not in _BOOLEAN_VALUES:
            raise UsageError(f"the option {argument} is not supported", nearest(name, _VALUE_OPTIONS + _SWITCHES))
        elif _BOOLEAN_VALUES[value.lower()]:
            options[name] = [value]
        else:
            options.pop(name, None)
    return options


def run_mc(arguments: list[str]) -> int:
    options = _parse_arguments(arguments)
    if "help" in options or "version" in options:
        write_output(STANDARD_STREAM, f"{format_version()}\n" if "version" in options else _USAGE)
        return 0
    source_path, *extra_sources = options.get("") or [STANDARD_STREAM]
    output_path, file_type = get_last_value(options, "o", STANDARD_STREAM), get_last_value(options, "filetype", "asm")
    if extra_sources:
        raise UsageError(f"expected one input file, found {1 + len(extra_sources)}", "`amdgpu asm` accepts several")
    if file_type not in _FORMATS_BY_FILE_TYPE:
        raise UsageError(f"unknown file type {file_type}", "expected asm, obj or null")
    protect_inputs([source_path])
    if "disassemble" in options:
        return _run_disassembler(source_path, output_path, options)
    output_format = "listing" if file_type == "asm" and "show-encoding" in options else _FORMATS_BY_FILE_TYPE[file_type]
    with open_outputs([output_path]) as (output,):
        job = Job(
            source_path,
            output,
            output_format,
            build_assembler_options(options),
            warning_policy=get_warning_policy(options),
        )
        result = run_job(job._replace(prints_listing_on_error=output_path == STANDARD_STREAM))
        print_diagnostics(result.diagnostics)
    return result.exit_status


def _run_disassembler(source_path: str, output_path: str, options: OptionValues) -> int:
    assembler_options = build_assembler_options(options)
    if assembler_options.target is None:
        raise UsageError("-disassemble needs a processor", "specify it with -mcpu")
    text = normalize_source(read_input(source_path))[:]
    listing, diagnostics = disassemble_byte_list(
        text, get_input_name(source_path), assembler_options, "show-encoding" in options
    )
    print_diagnostics(diagnostics)
    if any(diagnostic.severity == "error" for diagnostic in diagnostics):
        return EXIT_BAD_INPUT
    write_output(output_path, listing)
    return 0
