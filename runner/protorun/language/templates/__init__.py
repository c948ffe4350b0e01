"""Jinja, in a sandbox with limits."""
