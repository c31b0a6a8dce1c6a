"""The live picture: Python trains and describes, and the modules in `web` draw."""
