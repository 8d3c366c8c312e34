"""Commands that accept the arguments of llvm-mc and clang."""
