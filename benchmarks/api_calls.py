"""`api_calls.py FUNCTION TARGET DIRECTORY WARM_UP FILE...` prints the wall and CPU seconds of calling it on each file.

Imports, reading and writing are not timed. Each result is written to DIRECTORY, under its file's stem.
"""

import json
import sys
import time
from pathlib import Path

import amdgpu_core

FUNCTIONS = {
    "assemble": lambda data, target: amdgpu_core.assemble(data, target=target).to_hsaco(),
    "disassemble": lambda data, target: amdgpu_core.disassemble(data).encode(),
    "check": lambda data, target: json.dumps(
        [finding.as_json() for finding in amdgpu_core.check(data, target)]
    ).encode(),
}

function_name, target, output_directory, *paths = sys.argv[1:]
warm_up, *contents = [Path(path).read_bytes() for path in paths]
FUNCTIONS[function_name](warm_up, target)
wall, cpu = time.perf_counter(), time.process_time()
results = [FUNCTIONS[function_name](data, target) for data in contents]
print([time.perf_counter() - wall, time.process_time() - cpu])
for path, result in zip(paths[1:], results, strict=True):
    Path(output_directory, Path(path).stem).write_bytes(result)
