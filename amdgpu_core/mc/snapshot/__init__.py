"""Assembles from the plugins' cached results, so that a warm run imports neither pluggy nor an instruction table.

Loading the plugins doubles the time of a run on one kernel. `instruction_set` reads a snapshot, and loads the plugins
on a miss. `writer` adds the missed results to the snapshot at exit. `records` defines the stored values.
"""
