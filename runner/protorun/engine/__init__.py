"""The interpreter: plain async code that walks the rounds and journals every effect."""
