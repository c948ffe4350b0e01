"""From a prompt to an accepted turn: calls, extraction, validators and repairs."""
