"""What can be done with a debate once it has been held."""
