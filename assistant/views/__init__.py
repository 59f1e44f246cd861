"""Explanations, answers and evaluations laid out for a terminal or a page."""
