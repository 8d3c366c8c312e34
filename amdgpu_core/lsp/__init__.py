"""The language server. The assembler runs in a worker process, so that no source can block or crash the server.

In the server process:

server            the protocol's handlers
documents         the text of buffers and files, and position encodings
settings          the client's settings
scheduler         decides which documents to analyze, and drops stale work
worker_process    starts, calls and kills the worker
publishing        converts diagnostics to the protocol's types
source_index      definitions and tokens, from the text alone
directive_syntax  the parameters of each directive
source_view       a document with its includes and its target
navigation, hover, completion, signatures, semantic_tokens, quick_fixes: one group of requests each

In the worker process:

worker            the request loop
jobs              checks a source
fix_jobs          computes its fixes
probe             observes one line during an assembly
"""
