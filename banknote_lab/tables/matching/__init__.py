"""From new rows to a model's columns."""
