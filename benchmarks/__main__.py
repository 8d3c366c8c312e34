"""Benchmarks amdgpu against LLVM 22, and prints a Markdown table. docs/speed.md describes the method."""

import argparse
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from . import inputs, tools
from .configuration import GENERATIONS, Configuration
from .measure import measure_comparison
from .multiple_files import PROCESS_MODES, compare_published, compare_published_processes
from .workloads import WORKLOADS, Workload

_HEADER = """| workload | target | input | ours | against | theirs | ratio | our memory | their memory |
|---|---|--:|--:|---|--:|--:|--:|--:|"""


def _build_parser():
    epilog = f"Workloads: {', '.join(WORKLOADS)}. Inputs are cached in {inputs.CACHE_DIRECTORY}."
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__, epilog=epilog)
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help="a name, or a word of one such as asm, large or published")
    add("-g", "--generation", action="append", choices=[*GENERATIONS, "all"], help="overrides the default targets")
    add("--seed", type=int, default=1, help="the random seed of the inputs")
    add("--runs", type=int, default=2, help="the best run is reported; short jobs get up to five times as many")
    add("--clock", choices=["wall", "cpu"], default="wall", help="cpu varies less under load, but ignores parallelism")
    add("--quick", action="store_true", help="a smoke test: one run on small inputs")
    add("--published", nargs=2, action="append", default=[], metavar=("TARGET", "DIR"), help="add the .s files in DIR")
    add("--sample", type=int, default=40, metavar="N", help="the number of files to take from each DIR")
    add("--prepare", action="store_true", help="only generate the inputs")
    return parser


def _select_rows(parser, options):
    """Return each table row's name, target and workload."""
    rows = []
    for name, workload in WORKLOADS.items():
        targets = workload.default_targets
        if options.generation:
            requested = [target for key, target in GENERATIONS.items() if {key, "all"} & {*options.generation}]
            targets = [target for target in requested if target in workload.supported_targets]
        elif options.quick:
            targets = ["gfx942" if "gfx942" in targets else targets[0]]
        rows += [(name, target, workload) for target in targets]
    for target, path in options.published:
        directory = Path(path).resolve()
        workload = Workload(partial(compare_published, directory, options.sample))
        rows.append((f"published-{directory.name}", target, workload))
        for mode in PROCESS_MODES:
            workload = Workload(partial(compare_published_processes, directory, options.sample, mode))
            rows.append((f"published-{directory.name}-{mode}", target, workload))
    matches = {word: [row for row in rows if f"-{word}-" in f"-{row[0]}-"] for word in options.workloads}
    if unknown := [word for word in matches if not matches[word]]:
        parser.error(f"no workload matches {', '.join(unknown)}")
    return [row for row in rows if not matches or any(row in matching_rows for matching_rows in matches.values())]


def _format_size(paths):
    size = sum(path.stat().st_size for path in paths)
    text = f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.1f} kB"
    return f"{len(paths)} files, {text}" if len(paths) > 1 else text


def _measure_cells(comparison, options, output_directory):
    measurements = measure_comparison(comparison, 1 if options.quick else options.runs, output_directory)
    subject, baseline = (getattr(measurement, options.clock) for measurement in measurements)
    times = [f"{subject * 1e3:.0f} ms", comparison.baseline.name, f"{baseline * 1e3:.0f} ms"]
    memory = [f"{measurement.megabytes:.0f} MB" for measurement in measurements]
    return [_format_size(comparison.inputs), *times, f"{baseline / subject:.2f}", *memory]


def main():
    parser = _build_parser()
    options = parser.parse_args()
    rows, exit_status = _select_rows(parser, options), 0
    if missing := [tool for tool in tools.LLVM_TOOLS if not shutil.which(tool)]:
        parser.error(f"not on the PATH: {', '.join(missing)}")
    if not options.prepare:
        print(_HEADER)
    for name, target, workload in rows:
        with tempfile.TemporaryDirectory() as directory:
            config = Configuration(target, options.seed, options.quick, Path(directory))
            try:
                comparison = workload.build_comparison(config)
                if not options.prepare:
                    cells = _measure_cells(comparison, options, config.output_directory)
                    print("|", " | ".join([name, target, *cells]), "|", flush=True)
            except tools.BenchmarkError as error:
                print(f"{name} failed on {target}: {str(error).strip()[:600]}", file=sys.stderr)
                exit_status = 1
    return exit_status


if __name__ == "__main__":
    sys.exit(main())
