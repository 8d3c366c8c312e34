"""Plugin discovery and loading, and validation of hook results."""
