"""What turns Python into kernels: decorators, integer arithmetic and the cache on disk."""
