"""Many debates at once: one run for each row of a data set."""
