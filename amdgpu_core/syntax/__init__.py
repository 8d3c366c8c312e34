"""The target-independent assembly syntax: lexer, identifiers, literals, expressions and macros."""
