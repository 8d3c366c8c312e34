"""Support for setup.py: bundles the plugins and compiles the hot modules."""
