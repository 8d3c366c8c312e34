"""The import path of the generations that are built into the main distribution."""
