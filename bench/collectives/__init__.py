"""All-reduce between two ranks of one machine, against PyTorch's gloo backend."""
