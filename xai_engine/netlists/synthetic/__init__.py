"""Made-up circuits and Trojans, for the tests, the demo and as extra training data."""
