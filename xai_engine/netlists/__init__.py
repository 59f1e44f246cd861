"""Gate-level netlists: reading them, and finding hardware Trojans in them."""
