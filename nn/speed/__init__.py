"""Buffers, blocks, threads and a quicker tanh. None of it is needed to understand the network."""
