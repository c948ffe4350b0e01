"""What a protocol would do, shown without a model: `explain` and `run --dry-run`."""
