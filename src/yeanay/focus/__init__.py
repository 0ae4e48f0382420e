"""Which part of a state each question reads."""
