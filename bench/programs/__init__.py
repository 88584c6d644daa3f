"""C++ programs that `foothill cc` builds: kernels, and work to be checked."""
