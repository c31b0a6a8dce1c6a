"""What a server calls once at its start. `speed.threads` says why."""

from nn.speed.threads import hold_blas_to_one_thread

__all__ = ["hold_blas_to_one_thread"]
