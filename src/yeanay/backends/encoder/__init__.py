"""The shared-state encoder, on ONNX Runtime."""
