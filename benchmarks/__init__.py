"""Time, memory and accuracy beside other tree tools. Run `python -m benchmarks --help`."""
