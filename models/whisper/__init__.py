"""Whisper on CTranslate2, tuned for the few seconds that a question takes."""
