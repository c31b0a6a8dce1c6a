"""What can be learned from runs: comparisons, searches and explanations."""
