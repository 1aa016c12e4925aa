"""The two ways to run cores: live on the bus, or on a virtual clock."""
