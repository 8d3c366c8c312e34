"""Describes and compares the code in sources and binaries, for `analyze`, `decode` and `diff`.

results        the dictionaries that `analyze` returns
kernels        selects the kernels to analyze, and attaches findings
kernel_builder builds one kernel's dictionary from liveness and the loop nest
occupancy      the register counts that would raise a kernel's occupancy
instructions   the instructions that `decode` returns
listings       a code object's disassembly, by symbol
comparison     pairs code objects, symbols and labels, and writes their differences
line_matching  the common lines of two listings
"""
