"""Assembles one source file into one output. `asm`, `mc` and `cc` share this module."""

from collections.abc import Iterable

from amdgpu_core.api import build_program, run_assembler
from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.asm.passes import AssemblyResult
from amdgpu_core.cli.console import (
    EXIT_BAD_INPUT,
    EXIT_BAD_USAGE,
    STANDARD_STREAM,
    UsageError,
    get_input_name,
    read_input,
    tune_heap_for_input,
)
from amdgpu_core.cli.outputs import Output, protect_inputs
from amdgpu_core.diagnostics import AssemblyError, Diagnostic, Rejected, make_file_error
from amdgpu_core.program import Program
from amdgpu_core.support import disk_cache
from amdgpu_core.support.native import Text
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.sources import read_source
lazy from amdgpu_core.asm.listing import format_listing
lazy from amdgpu_core.asm.plain_source import format_plain_source
lazy from amdgpu_core.checker.files import check_assembled
lazy from amdgpu_core.cli.preprocessor import preprocess_if_needed

_CHUNK_BUILDERS = frozendict(hsaco=Program.build_hsaco_chunks, obj=Program.build_object_chunks)
_LLVM_WARNING_CODES = ("user", "checksum", "print")
_LISTING_FORMATS = ("listing", "text", "asm")


class Job(Record):
    source_path: str
    output: Output
    format: str
    """`hsaco`, `obj`, `bin`, `asm`, `listing`, `text` (a listing without encodings), or `program`: no output."""
    options: AssemblerOptions
    runs_checker: bool = False
    preprocessor_arguments: tuple[str, ...] | None = None
    """The additional arguments of cpp if the source is assembler-with-cpp, otherwise None."""
    warning_policy: str = "shown"
    """`shown`, `hidden` or `fatal`."""
    prints_listing_on_error: bool = False
    """Whether a source with errors still gets a listing of its valid lines, as llvm-mc does on standard output."""
    defines_are_macros: bool = False
    """Whether the preprocessor also receives `options.defines`."""
    has_only_llvm_warnings: bool = False
    """Whether to omit the warnings that LLVM lacks."""
    text: bytes | None = None
    """The contents of `source_path`, if the caller has already read them."""


class JobResult(Record):
    diagnostics: tuple[Diagnostic, ...]
    includes: tuple[str, ...] = ()
    """The files that `#include`, `.include` and `.incbin` read, even if the job failed."""
    program: Program | None = None
    """The assembled program, if the job's format is `program`."""

    @property
    def exit_status(self) -> int:
        error_codes = {diagnostic.code for diagnostic in self.diagnostics if diagnostic.severity == "error"}
        return EXIT_BAD_USAGE if UsageError.code in error_codes else EXIT_BAD_INPUT if error_codes else 0


def run_job(job: Job, frees_memory: bool = False) -> JobResult:
    """Run `job`. `frees_memory` shortens the next garbage collection, and wastes time if there is none."""
    source_name, result = get_input_name(job.source_path), JobResult(())
    try:
        options = job.options._replace(
            record_source_map=job.format in _LISTING_FORMATS,
            record_locations=job.runs_checker,
            uses_snapshot=disk_cache.exit_actions is not None,
            hide_warnings=job.warning_policy == "hidden",
        )
        text = _read_job_source(job)
        if job.preprocessor_arguments is not None:
            text, includes, warnings = preprocess_if_needed(
                text, job.source_path, options, job.preprocessor_arguments, job.defines_are_macros
            )
            result = JobResult(warnings, includes)
        assembled = run_assembler(text, source_name, options)
        reported = [
            diagnostic
            for diagnostic in (*result.diagnostics, *assembled.diagnostics)
            if not job.has_only_llvm_warnings
            or diagnostic.severity == "error"
            or diagnostic.code in _LLVM_WARNING_CODES
        ]
        result = JobResult(
            _apply_warning_policy(reported, job.warning_policy), (*result.includes, *assembled.parser.included_files)
        )
        protect_inputs(result.includes)
        if result.exit_status and not (job.prints_listing_on_error and job.format in _LISTING_FORMATS):
            return result
        if job.runs_checker and not result.exit_status and (findings := check_assembled(assembled, source_name)):
            diagnostics = _apply_warning_policy((finding.diagnostic for finding in findings), job.warning_policy)
            result = result._replace(diagnostics=result.diagnostics + diagnostics)
            if result.exit_status:
                return result
        if job.format == "program":
            return result._replace(program=build_program(assembled, source_name))
        _write_job_output(job, assembled, frees_memory)
    except AssemblyError as error:
        return result._replace(diagnostics=result.diagnostics + error.diagnostics)
    except Rejected as error:
        return result._replace(diagnostics=result.diagnostics + make_file_error(error, source_name).diagnostics)
    return result


def _write_job_output(job: Job, assembled: AssemblyResult, frees_memory: bool) -> None:
    if job.format == "asm":
        job.output.write_text(format_plain_source(assembled.parser))
    elif job.format in _LISTING_FORMATS:
        job.output.write_text(format_listing(assembled.parser, job.format == "listing"))
    else:
        program = build_program(assembled, get_input_name(job.source_path))
        if frees_memory:
            assembled.parser.release_resources()
        job.output.write_binary([program.to_binary()] if job.format == "bin" else _CHUNK_BUILDERS[job.format](program))


def _read_job_source(job: Job) -> Text:
    if job.text is not None:
        return job.text
    text = read_input(job.source_path) if job.source_path == STANDARD_STREAM else read_source(job.source_path)
    tune_heap_for_input(text)
    return text


def _apply_warning_policy(diagnostics: Iterable[Diagnostic], policy: str) -> tuple[Diagnostic, ...]:
    warning_severity = "error" if policy == "fatal" else "warning"
    return tuple(
        diagnostic._replace(severity=warning_severity) if diagnostic.severity == "warning" else diagnostic
        for diagnostic in diagnostics
        if diagnostic.severity == "error" or policy != "hidden"
    )
