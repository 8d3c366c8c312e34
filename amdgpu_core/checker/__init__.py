"""Reports what the analyses find. They work on bytes; a source only supplies the locations.

files          reads a source, a program or a binary
analyses       runs every analysis on a file's code
sites          maps offsets to functions and source lines, and applies waivers
statements     the source statements of each section
coverage       reports the code that could not be analyzed
kernels        checks each kernel's code against its descriptor and metadata
launch         applies the assembler's checks of symbols and metadata to a binary
kernel_blocks  verifies kernel blocks after insertion
workgroups     reads each kernel's work-group size
messages       the text for a violation
findings       findings and their sites
baseline       removes the findings of an earlier version
"""
