"""What words mean in a language, whatever the kiosk is about."""
