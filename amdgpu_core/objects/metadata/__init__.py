"""Code object metadata: schemas, YAML and MessagePack."""
