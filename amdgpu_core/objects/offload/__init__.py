"""Offload bundles, and the host files that embed them."""
