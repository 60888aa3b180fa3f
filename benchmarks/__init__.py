"""Speed, memory and accuracy, each beside its peer. docs/benchmarks.md gives the method and the figures."""
