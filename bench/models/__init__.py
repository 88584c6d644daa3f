"""Whole models, through the torch_npu wheel and on its peers."""
