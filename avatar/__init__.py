"""The application: command line, kiosk folder, gateway, supervisor and drivers.

The public Python API is `avatar.api`, and nothing else.
"""
