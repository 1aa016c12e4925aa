"""The kiosk folder, read into frozen values."""
