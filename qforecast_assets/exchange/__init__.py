"""What crosses a study's border: imports, bundles, timestamps and `score`."""
