"""What a seat may see, and the prompt that is made of it."""
