"""Kernel descriptors, resource allocation and launch checks. Each generation supplies its own fields and values."""
