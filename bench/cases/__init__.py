"""What is measured, and beside which peers."""

from cases import elementwise, indexing, inference, layers, products, reductions

CASES = [
    case
    for module in (elementwise, reductions, products, indexing, layers, inference)
    for case in module.cases()
]
