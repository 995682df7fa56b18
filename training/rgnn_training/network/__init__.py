"""RGNN in torch. Weights carry the names that they have in docs/internals/model.md."""
