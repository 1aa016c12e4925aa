"""History, meaning, and how complete a request is."""
