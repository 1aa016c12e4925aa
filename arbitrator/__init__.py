"""Events in, decisions out. No I/O, clock, randomness or model."""
