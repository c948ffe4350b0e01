"""What the commands that run a debate for each row of a file share."""
