"""Banknote Lab's `textbook-network`, from scratch: 4 inputs, 4 tanh units and 1 sigmoid unit.

Put banknote.csv beside this file, and run `python network_from_scratch.py`. It needs only NumPy.
The data is Volker Lohweg's (2012, UCI Machine Learning Repository, CC BY 4.0).
"""

from pathlib import Path

import numpy as np

UNITS, RATE, EPOCHS = 4, 0.01, 1000

# Keep back a fifth of the notes for testing. Each note is a column, as in the equations.
table = np.loadtxt(Path(__file__).with_name("banknote.csv"), delimiter=",", skiprows=1)
order = np.random.RandomState(42).permutation(len(table))
test, train = np.split(table[order], [int(np.ceil(0.2 * len(table)))])
X, Y = train[:, :4].T, train[:, 4:].T
m = len(train)

# Small random weights make the units differ from the start.
random = np.random.RandomState(2)
W1, b1 = random.randn(UNITS, 4) * 0.01, np.zeros((UNITS, 1))
W2, b2 = random.randn(1, UNITS) * 0.01, np.zeros((1, 1))


def forward(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What the hidden units answer, and the probability that each note is forged."""
    A1 = np.tanh(W1 @ X + b1)
    A2 = 1 / (1 + np.exp(-(W2 @ A1 + b2)))
    return A1, A2


for epoch in range(EPOCHS):
    A1, A2 = forward(X)
    cost = -np.mean(Y * np.log(A2) + (1 - Y) * np.log(1 - A2))
    if epoch % 100 == 0 or epoch == EPOCHS - 5:
        print(f"cost after {epoch} epochs: {cost:.6f}")

    # Backward: the cost's slope along each layer's sums.
    dZ2 = A2 - Y
    dZ1 = (W2.T @ dZ2) * (1 - A1**2)

    # Update: every weight and bias moves a little against its slope.
    W2 -= RATE * dZ2 @ A1.T / m
    b2 -= RATE * dZ2.mean(axis=1, keepdims=True)
    W1 -= RATE * dZ1 @ X.T / m
    b1 -= RATE * dZ1.mean(axis=1, keepdims=True)

for name, notes in (("training", train), ("test", test)):
    _, forged = forward(notes[:, :4].T)
    print(f"{name}: {np.sum((forged > 0.5) == notes[:, 4])}/{len(notes)} right")
