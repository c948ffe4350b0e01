"""One module for each kind of round, and people's answers to them."""
