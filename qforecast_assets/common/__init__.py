"""Plumbing that knows nothing of studies: errors, files, text, HTTP, language models, caches and statistics."""
