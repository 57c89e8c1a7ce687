"""Runs a network's named parts on arrays, through PyTorch or ONNX Runtime."""
