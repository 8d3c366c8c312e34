"""Tunes the heap of a command's process. The Python API does not call this."""

from amdgpu_core.support.native import use_huge_pages


def prepare_large_heap() -> None:
    """Avoid the page faults that are a tenth of a run on a large input."""
    use_huge_pages()
