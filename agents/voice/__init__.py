"""Speech boundaries, transcripts and echo cancellation."""
