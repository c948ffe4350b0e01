"""Agent CLIs as text-only participants, on the logins that they already have."""
