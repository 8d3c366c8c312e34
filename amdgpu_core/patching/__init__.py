"""Replaces code objects and kernels in the files that contain them."""
