"""Handwritten characters: reading pictures and data sets, and the properties of ink."""
