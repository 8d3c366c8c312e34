"""ELF files: the in-memory model, the reader and the writer."""
