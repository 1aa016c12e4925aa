"""The operator's console: what is happening now, control of the avatar, and what was asked."""

from avatar.console.routes import Console

__all__ = ["Console"]
