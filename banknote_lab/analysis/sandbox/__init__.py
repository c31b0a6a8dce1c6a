"""Training that can be watched, steered and wound back, apart from any run."""
