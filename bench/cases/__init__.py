"""What is measured, and beside which peers."""

from cases import elementwise, indexing, inference, layers, products, reductions, sampling, training

MODULES = (elementwise, reductions, products, indexing, layers, inference, training, sampling)
CASES = [case for module in MODULES for case in module.cases()]
