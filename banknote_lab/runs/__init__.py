"""From a `Dataset` and `Settings` to a `Run`, and how good it is."""
