"""Speech and recognition by OpenAI-compatible servers, with a local model behind each."""
