"""The literature of made-up words that most tests run on. Pinned digests depend on every paper of it."""
