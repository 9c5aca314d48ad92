"""Speed beside Joey NMT. `python -m benchmarks` runs it all, and book/speed.md gives the method."""
