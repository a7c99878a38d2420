"""The transformers backend. Only `spec` may be imported without loading torch."""
