"""Encoders of the BERT family on ONNX Runtime, read straight from their safetensors."""
