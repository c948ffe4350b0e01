"""What the commands that advance one run share."""
