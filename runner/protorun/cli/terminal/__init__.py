"""Showing a run as it goes, and reading the keyboard."""
