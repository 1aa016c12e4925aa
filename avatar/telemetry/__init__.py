"""What a running kiosk reports about itself: metrics, traces and a log line a turn."""
