"""How right and how well calibrated a model is on labelled cases."""
