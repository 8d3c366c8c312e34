"""`amdgpu asm`."""

import os
from collections.abc import Generator
from contextlib import closing
from typing import Annotated

from amdgpu_core.cli.console import STANDARD_STREAM, UsageError, print_diagnostics
from amdgpu_core.cli.options import parse_assembler_options
from amdgpu_core.cli.outputs import open_outputs, protect_inputs
from amdgpu_core.cli.parameters import (
    CliArgument,
    CliOption,
    DefinesOption,
    IncludeDirsOption,
    SourceTargetOption,
    SourceWaveOption,
)
lazy from amdgpu_core.api import select_transforms
lazy from amdgpu_core.cli.batch import run_batch
lazy from amdgpu_core.cli.depfile import escape_path, format_make_rule
lazy from amdgpu_core.cli.jobs import Job, JobResult, run_job
lazy from amdgpu_core.syntax.sources import PREPROCESSED_SUFFIXES

_SUFFIXES = frozendict(hsaco=".hsaco", obj=".o", bin=".bin", listing=".lst", asm=".plain.s")
"""By output format."""


def run_asm(
    files: Annotated[list[str] | None, CliArgument(help="Source files. Default: standard input.")] = None,
    target: SourceTargetOption = None,
    output: Annotated[
        str | None, CliOption("--output", "-o", metavar="OUT", help="The output file; for several inputs, a directory.")
    ] = None,
    output_format: Annotated[
        str | None, CliOption("--format", "-f", choices=_SUFFIXES, help="Default: inferred from the output's suffix.")
    ] = None,
    include_dirs: IncludeDirsOption = None,
    defines: DefinesOption = None,
    wave: SourceWaveOption = None,
    code_object_version: Annotated[int | None, CliOption(metavar="N", help="Default: from the source, or 6.")] = None,
    debug: Annotated[bool, CliOption("-g", help="Emit DWARF line information.")] = False,
    process_count: Annotated[
        int | None, CliOption("--jobs", "-j", min=1, metavar="N", help="Parallel jobs. Default: one per core.")
    ] = None,
    depfile: Annotated[str | None, CliOption(metavar="FILE", help="Write dependencies for make or ninja.")] = None,
    allow: Annotated[
        list[str] | None, CliOption(metavar="CODE", help="Suppress a warning, kernel check or finding.")
    ] = None,
    check: Annotated[bool, CliOption("--check", help="Run the checker, and fail on its errors.")] = False,
    insert_waits: Annotated[bool, CliOption("--insert-waits", help="Insert the missing waits and nops.")] = False,
    insert_delays: Annotated[bool, CliOption("--insert-delays", help="Insert ALU delay instructions.")] = False,
) -> None:
    """Assemble source files into loadable code objects, relocatable objects, raw bytes, a listing or plain assembly."""
    options = parse_assembler_options(
        target, wave, code_object_version, include_dirs or (), defines or (), allow or (), debug
    )
    if insert_waits or insert_delays:
        options = select_transforms(options, insert_waits, insert_delays)
    sources = files or [STANDARD_STREAM]
    output_format, output_paths = _resolve_outputs(sources, output, output_format)
    if depfile and output_paths[0] == STANDARD_STREAM:
        raise UsageError("--depfile needs an output file", "specify one with -o")
    protect_inputs(sources)
    with open_outputs([*output_paths, depfile] if depfile else output_paths) as outputs:
        jobs = [
            Job(
                source,
                job_output,
                output_format,
                options,
                check,
                () if source.endswith(PREPROCESSED_SUFFIXES) else None,
                defines_are_macros=True,
            )
            for source, job_output in zip(sources, outputs, strict=False)
        ]
        includes_by_job, exit_status = [], 0
        with closing(_run_jobs(jobs, process_count)) as results:
            for result in results:
                print_diagnostics(result.diagnostics)
                exit_status = max(exit_status, result.exit_status)
                includes_by_job.append(result.includes)
        # A worker process protects the includes only in its own memory.
        protect_inputs({path for paths in includes_by_job for path in paths})
        if depfile and not exit_status:
            outputs[-1].write_text(_format_depfile(jobs, includes_by_job))
    if exit_status:
        raise SystemExit(exit_status)


def _resolve_outputs(sources: list[str], output: str | None, output_format: str | None) -> tuple[str, list[str]]:
    """Return the output format and the output path of each source. Create the output directory if there is one."""
    if output is None or output == STANDARD_STREAM:
        output_format = output_format or ("listing" if output is None else "hsaco")
        if output_format != "listing" and len(sources) > 1:
            raise UsageError(f"{output_format} output of several sources requires a directory", "specify one with -o")
        return output_format, [STANDARD_STREAM] * len(sources)
    if len(sources) == 1 and not os.path.isdir(output) and not output.endswith(os.sep):
        inferred_formats = (candidate for candidate, suffix in _SUFFIXES.items() if output.lower().endswith(suffix))
        return output_format or next(inferred_formats, "hsaco"), [output]
    output_format = output_format or "hsaco"
    sources_by_output: dict[str, str] = {}
    for source in sources:
        path = os.path.join(output, os.path.splitext(os.path.basename(source))[0] + _SUFFIXES[output_format])
        if source == STANDARD_STREAM:
            raise UsageError("cannot derive an output file name from standard input", "specify an output file with -o")
        if path in sources_by_output:
            raise UsageError(
                f"{sources_by_output[path]} and {source} would both be written to {path}", "assemble them separately"
            )
        sources_by_output[path] = source
    try:
        os.makedirs(output, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot use {output} as a directory: {error.strerror}") from None
    return output_format, list(sources_by_output)


def _run_jobs(jobs: list[Job], process_count: int | None) -> Generator[JobResult]:
    if len(jobs) == 1 or jobs[0].output.name == STANDARD_STREAM:
        yield from map(run_job, jobs)
    else:
        yield from run_batch(jobs, process_count)


def _format_depfile(jobs: list[Job], includes_by_job: list[tuple[str, ...]]) -> str:
    return "".join(
        format_make_rule(escape_path(job.output.name), [job.source_path], paths)
        for job, paths in zip(jobs, includes_by_job, strict=True)
    )
