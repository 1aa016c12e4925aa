"""Speed and memory. The files named bench_* are the ones to run."""
