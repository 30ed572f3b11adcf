"""Plumbing that knows nothing of the law: errors, limits, files, the cache, streams, threads, progress."""
