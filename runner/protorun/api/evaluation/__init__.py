"""Whether a protocol earns its cost: labelled rows, baselines, and honest statistics."""
