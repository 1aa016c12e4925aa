"""Reads a page or a QR code held up to the camera. It is built as any third party's agent is."""
