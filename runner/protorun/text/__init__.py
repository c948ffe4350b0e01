"""Text handling that knows nothing of protocols or runs."""
