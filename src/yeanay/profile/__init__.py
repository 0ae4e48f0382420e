"""What the user has taught: examples, temperatures and gates."""
