"""Compiling a checkpoint into an ONNX graph."""
