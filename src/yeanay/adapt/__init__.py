"""Making a model the user's own: learned examples, calibration, gates and specialists."""
