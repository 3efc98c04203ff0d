"""What the tests of expressions and sums share. It follows docs/ops.md, not vectune's own code."""
