"""tanh from plain arithmetic, for processors on which NumPy's own is slow. Skip it when learning.

With AVX2 but no AVX-512, fourteen simple passes over a large array can take under half as long as
one `np.tanh`.
"""

from typing import Any

import numpy as np
from numpy.lib.introspect import opt_func_info
from numpy.typing import NDArray

_KERNEL = opt_func_info("^tanh$", "float32").get("tanh", {}).get("ff", {}).get("current", "")
_ON_AVX2 = _KERNEL == "X86_V3" or "AVX2" in _KERNEL
_FEWEST_VALUES = 4096

# A minimax fit of the relative error on [0, 9]. At the limit the result is exactly 1, so a
# saturated unit has no slope.
_A, _B, _C, _D, _K = 490.88364, 18174.590, 120.23911, 1089.7000, 33.357060
_LIMIT = 8.7
A, B, C, D, TWO_K, K_SQUARED, LOW, HIGH = (
    np.array(value, np.float32) for value in (_A, _B, _C, _D, 2 * _K, _K**2, -_LIMIT, _LIMIT)
)


def pays(Z: NDArray[Any]) -> bool:
    return _ON_AVX2 and Z.size >= _FEWEST_VALUES and Z.dtype == np.float32


def tanh(Z: NDArray[Any], out: NDArray[Any]) -> NDArray[Any]:
    """In float32, with a relative error under 5e-7.

    K·tanh(x/2) ≈ u = x·(x⁴ + A·x² + B) / (x⁴ + C·x² + D), and then tanh x = 2K·u / (K² + u²).
    """
    x = Z.clip(LOW, HIGH, out=out)
    squares = np.square(x)
    u = squares + A
    u *= squares
    u += B
    u *= x
    below = np.add(squares, C, out=out)
    below *= squares
    below += D
    u /= below
    below = np.square(u, out=out)
    below += K_SQUARED
    u *= TWO_K
    return np.divide(u, below, out=out)
