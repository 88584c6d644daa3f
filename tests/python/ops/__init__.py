"""Every operator against PyTorch. entries/ describes each once, and test_operators.py derives the cases."""
