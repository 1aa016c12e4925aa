"""Getting, converting and running models: arrays in, arrays out."""

import os

# These libraries read their switches once, on import, and report home by default.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
