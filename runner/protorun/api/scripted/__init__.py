"""Runs against scripted replies: `protorun test` and `run_scripted`."""
