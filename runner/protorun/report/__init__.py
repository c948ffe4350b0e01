"""A Record as Markdown."""
