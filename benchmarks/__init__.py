"""Benchmarks amdgpu against LLVM 22. Run `python -m benchmarks --help` from the root of a checkout."""
