"""Long trials of a running engine, which pass or fail."""
