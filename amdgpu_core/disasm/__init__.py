"""The disassembler: converts a binary to source that assembles to the same bytes."""
