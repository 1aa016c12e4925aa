"""How written text is read aloud. Plain numbers stay as digits, which the voice reads well."""
