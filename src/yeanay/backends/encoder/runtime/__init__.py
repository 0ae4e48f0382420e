"""Running the compiled network."""
