"""The benchmark: `python -m tests.benchmarks [NAME]...`. It is no part of the tests."""
