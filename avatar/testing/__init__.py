"""`avatar test`: puts the questions of tests.csv to a kiosk, and judges its replies."""
