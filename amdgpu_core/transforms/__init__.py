"""Inserts waits, nops and delays into a source, and relaxes its branches.

graph          a control-flow graph with its analyses
code           an assembled source with its graphs, and the statement at each offset
fixed_ranges   the ranges of code into which nothing may be inserted
placement      chooses the instruction before which each violation's fix goes
graph_editing  inserts instructions into a control-flow graph, so that it can be analyzed without another assembly
latencies      finds the instructions that would stall for an ALU result
delays         chooses the delay instructions for those
relaxation     replaces the branches that are out of range
edit_script    the accumulated changes to a source's statements
pipeline       applies the transforms during assembly
source_files   the files of a source as the user saved them
unified_diff   formats their changes
tightening     merges a fix into an existing line
fixing         writes the fixes into those files
redundancy     finds the waits and nops that are stronger than needed
"""
