"""The processes of an engine: the supervisor, and the children that it keeps alive."""
