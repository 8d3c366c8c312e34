"""The steps of linking: resolve symbols, merge metadata, lay out sections, relocate. `driver` runs them."""
