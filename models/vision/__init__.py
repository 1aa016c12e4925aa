"""MediaPipe's face and hand models, on onnxruntime."""
