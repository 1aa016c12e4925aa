"""One pack of data for each language. A kiosk may bring packs of its own."""
