"""One module a command. Each imports what is heavy inside its function, to start quickly."""
