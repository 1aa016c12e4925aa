"""Event types, topics, the MQTT connection and the embedded broker."""
