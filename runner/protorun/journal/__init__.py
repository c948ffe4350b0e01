"""Events, the stores that keep them, and the fold from events to a Record."""
