"""What one process may spend on all its visitors."""
