"""What is measured, and beside which peers."""

from cases import elementwise, indexing, layers, products, reductions

CASES = [case for module in (elementwise, reductions, products, indexing, layers) for case in module.cases()]
