"""Rules on states that are 64-bit integers, compiled to machine code through LLVM."""
