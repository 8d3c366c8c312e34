"""Decides which documents to analyze, and drops stale work.

A *root* is an open document that no other root includes. Only roots are assembled, because an include usually needs the
target and the symbols of the file that includes it.
"""

import asyncio
import os
import traceback
from collections.abc import Callable, Iterable
from functools import partial

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.lsp.documents import DocumentStore
from amdgpu_core.lsp.jobs import Analysis, RootSource, analyze_source, make_source_diagnostic
from amdgpu_core.lsp.settings import Settings
from amdgpu_core.lsp.worker_process import WorkerProcess


class Scheduler:
    def __init__(self, documents: DocumentStore, publish_changes: Callable[[Iterable[Analysis], str], None]) -> None:
        """`publish_changes` receives every root's analysis, and the path of the root that has changed."""
        self._documents, self._publish_changes = documents, publish_changes
        self.worker = WorkerProcess(documents)
        self.settings = Settings()
        self.workspace_directories: list[str] = []
        self._start_directory = os.getcwd()
        self.analyses: dict[str, Analysis] = {}
        """The last result for each root."""
        self._pending: dict[str, None] = {}
        """The paths to analyze, the most urgent last. A path stays here until its analysis is stored."""
        self._running: tuple[str, asyncio.Task[None]] | None = None
        self._changed_paths: set[str] = set()
        """The paths that have changed since the running job started."""
        self._progress = asyncio.Event()

    def find_root(self, path: str) -> str:
        return next((root for root, analysis in self.analyses.items() if path in analysis.includes), path)

    def get_source(self, root: str) -> RootSource:
        """The working directory is the innermost workspace directory with `root`, or else that of the file."""
        directories = [item for item in self.workspace_directories if root.startswith(os.path.join(item, ""))]
        fallbacks = [os.path.dirname(root), *self.workspace_directories, self._start_directory]
        return RootSource(root, max(directories, key=len, default="") or next(filter(None, fallbacks)), self.settings)

    def is_current(self, path: str) -> bool:
        return self.find_root(path) not in self._pending

    async def wait_for_analysis(self, path: str) -> None:
        while not self.is_current(path):
            self._progress.clear()
            await self._progress.wait()

    def apply_settings(self, settings: Settings) -> None:
        self.settings = settings
        self._invalidate_roots([*self.analyses, *self._pending])

    def invalidate_path(self, path: str) -> None:
        """Call this when the buffer or file at `path` is opened, changed or closed."""
        self._changed_paths.add(path)
        roots = [root for root, analysis in self.analyses.items() if path in analysis.searched_paths]
        if path not in self._documents.buffers and (analysis := self.analyses.pop(path, None)):
            self._publish_changes(self.analyses.values(), path)
            roots += analysis.includes
        self._invalidate_roots([path, *roots])  # A root that includes `path` makes its analysis unnecessary.

    def _invalidate_roots(self, paths: list[str]) -> None:
        for path in paths:
            self._pending.pop(path, None)
            self._pending[path] = None
        if self._running and self._running[0] in paths:
            self._running[1].cancel()
        self._start_next_job()

    def _start_next_job(self) -> None:
        buffers = self._documents.buffers
        self._pending = {path: None for path in self._pending if path in buffers and self.find_root(path) == path}
        self._progress.set()
        if self._pending and self._running is None:
            root = next(reversed(self._pending))
            self._changed_paths.clear()
            self._running = root, asyncio.create_task(self._analyze_root(root))
            self._running[1].add_done_callback(partial(self._finish_job, root))

    def _finish_job(self, root: str, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and task.exception():  # A retry would fail again, in an infinite loop.
            traceback.print_exception(task.exception())
            self._pending.pop(root, None)
        self._running = None
        self._start_next_job()

    async def _analyze_root(self, root: str) -> None:
        try:
            analysis = await self.worker.run_job(self.settings.timeout, analyze_source, self.get_source(root))
        except Rejected as error:
            analysis = Analysis([make_source_diagnostic(error, root)], [], set())
        if not self._changed_paths.isdisjoint(analysis.searched_paths):  # an include that was not yet known
            return
        previous = self.analyses.get(root, Analysis([], [], set()))
        if not analysis.is_complete:  # Keep the includes and the target that this pass did not reach.
            analysis = analysis._replace(
                includes=list(dict.fromkeys(analysis.includes + previous.includes)),
                searched_paths=analysis.searched_paths | previous.searched_paths,
                target_id=analysis.target_id or previous.target_id,
                wave_size=analysis.wave_size or previous.wave_size,
            )
        del self._pending[root]
        for path in analysis.includes:
            self.analyses.pop(path, None)
        self.analyses[root] = analysis
        # A document that is no longer included becomes a root.
        new_roots = [path for path in self._documents.buffers if path not in self.analyses]
        self._pending = dict.fromkeys(new_roots) | self._pending
        self._publish_changes(self.analyses.values(), root)

    async def stop_jobs(self) -> None:
        self._pending.clear()
        if self._running:
            self._running[1].cancel()
        await self.worker.stop_process()
