"""Starts, calls and kills the worker process."""

import asyncio
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Concatenate

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.lsp import worker
from amdgpu_core.lsp.documents import DocumentStore
from amdgpu_core.lsp.jobs import Buffers

_STALE_JOB_SECONDS = 1.0
"""How long a stale job may continue. A new process takes about this long to fill its caches again."""


def _make_exit_error(exit_status: int) -> Rejected:
    if exit_status == worker.OUT_OF_MEMORY_STATUS:
        return Rejected(f"the analysis needs more than {worker.MEMORY_LIMIT >> 30} GiB of memory", code="limit")
    return Rejected(f"the analysis process ended with exit status {exit_status}", "see the server's log")


class WorkerProcess:
    def __init__(self, documents: DocumentStore) -> None:
        self._documents = documents
        self._process: asyncio.subprocess.Process | None = None
        self._sent_buffers: dict[str, bytes] = {}
        self._lock = asyncio.Lock()
        self._tasks: set[asyncio.Task[object]] = set()

    async def run_job[**P, T](
        self, timeout: float, function: Callable[Concatenate[Buffers, P], T], *arguments: P.args, **_: P.kwargs
    ) -> T:
        """Return `function(buffers, *arguments)` from the worker. Raise Rejected if it fails or exceeds `timeout`."""
        await self._lock.acquire()
        deadline = asyncio.timeout(timeout)
        task = asyncio.create_task(self._call_worker(deadline, timeout, function, arguments))
        self._tasks.add(task)
        task.add_done_callback(self._finish_job)
        try:
            result = await asyncio.shield(task)
        except asyncio.CancelledError:  # The reply must still be read, unless the process is killed.
            with suppress(RuntimeError):  # the deadline is not active
                deadline.reschedule(asyncio.get_running_loop().time() + _STALE_JOB_SECONDS)
            raise
        if isinstance(result, Rejected):
            raise result
        return result  # type: ignore[return-value]

    def _finish_job(self, task: asyncio.Task[object]) -> None:
        self._tasks.discard(task)
        self._lock.release()

    async def _call_worker(self, deadline: asyncio.Timeout, timeout: float, *job: object) -> object:
        must_restart = True
        try:
            async with deadline:
                process = await self._ensure_process()
                assert process.stdin is not None and process.stdout is not None
                process.stdin.write(worker.encode_message((self._take_changed_buffers(), *job)))
                size = int.from_bytes(await process.stdout.readexactly(worker.HEADER_SIZE))
                result, must_restart = pickle.loads(await process.stdout.readexactly(size))
                return result
        except TimeoutError:
            hint = "a macro or repeat may expand without limit; otherwise increase the setting `timeout`"
            return Rejected(f"the analysis did not finish in {timeout} s", hint, code="limit")
        except EOFError:
            return _make_exit_error(await process.wait())
        except OSError as error:
            return Rejected(f"cannot run the analysis process: {error}", code="file")
        finally:
            if must_restart:
                await self.stop_process()

    async def _ensure_process(self) -> asyncio.subprocess.Process:
        if self._process is None or self._process.returncode is not None:
            self._sent_buffers = {}
            # Without -P, Python would import modules from the working directory, which is the user's project.
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", worker.__name__),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
            )
        return self._process

    def _take_changed_buffers(self) -> dict[str, bytes | None]:
        """Return the buffers that the worker lacks, and None for those that are closed."""
        sent, current = self._sent_buffers, {path: item.content for path, item in self._documents.buffers.items()}
        self._sent_buffers = current
        return {path: current.get(path) for path in sent | current if current.get(path) is not sent.get(path)}

    async def stop_process(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()
