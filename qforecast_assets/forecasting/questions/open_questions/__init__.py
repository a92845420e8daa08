"""Rules that make one sentence a question. Seals name them as `template-v2`, so what they give never changes."""
