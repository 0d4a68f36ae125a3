"""The benchmark: `python -m tests.benchmarks [NAME]...`. It makes its own inputs, and is no part of the tests."""
