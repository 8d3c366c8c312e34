"""File formats: ELF objects, code objects and their metadata."""
