"""The opcode tables, with a module for each encoding. A row is (opcode, mnemonic, profile[, required feature])."""
