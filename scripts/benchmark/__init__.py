"""What bench_reply.py and soak.py share: real engines, and a visitor with a stopwatch."""
