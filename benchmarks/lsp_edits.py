"""`lsp_edits.py AMDGPU TARGET FILE` prints the median seconds from an edit of FILE to its diagnostics.

The edits insert and remove a hazard in the middle of the file, so that both the assembler and the checker run. The time
is printed as both wall and CPU time, because it is spent in other processes.
"""

import statistics
import sys
import time
from pathlib import Path

from lsp_client import LspClient

EDIT_COUNT = 6
IDLE_SECONDS = 0.2
HAZARD = "ds_read_b32 v1, v0\nv_mov_b32 v0, v1\n"

amdgpu, target, path = sys.argv[1:]
uri, text = Path(path).absolute().as_uri(), Path(path).read_text()
line = text.count("\n", 0, text.index("v_", len(text) // 2))
client = LspClient([amdgpu, "lsp"], timeout=600)
client.initialize_server(initializationOptions={"target": target, "timeout": 600})
client.open_document(uri, text)
original_diagnostics, durations = client.wait_for_diagnostics(uri, 1), []
for version in range(2, 2 + EDIT_COUNT):
    is_insertion = version % 2 == 0
    time.sleep(IDLE_SECONDS)
    start = time.perf_counter()
    client.edit_document(uri, version, (line, 0), (line if is_insertion else line + 2, 0), HAZARD * is_insertion)
    diagnostics = client.wait_for_diagnostics(uri, version)
    durations.append(time.perf_counter() - start)
    has_hazard = any(item["code"] == "wait-counter" and "v_mov_b32" in item["message"] for item in diagnostics)
    if not (has_hazard if is_insertion else diagnostics == original_diagnostics):
        sys.exit(f"unexpected diagnostics for version {version}: {diagnostics[:3]}")
client.stop_server()
print([statistics.median(durations)] * 2)
