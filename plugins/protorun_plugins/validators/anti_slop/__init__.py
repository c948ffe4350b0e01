"""The replacement test: what still holds when the subject is swapped says nothing about it."""
