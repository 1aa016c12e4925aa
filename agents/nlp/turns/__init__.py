"""Makes proposals of what the visitor says, revision by revision."""
