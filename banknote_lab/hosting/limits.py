"""Every stated limit, in one place."""

MAX_FILE_BYTES = 200 * 2**20
"""A file, and what it unpacks to."""
MAX_ROWS = 2_000_000
MIN_ROWS = 20
MIN_CLASS_ROWS = 5
"""Enough of each class for a split and for folds inside the training rows."""
MAX_CLASSES = 50
MAX_INPUTS = 2_000
"""Network inputs, after categories are one-hot encoded."""
MAX_CATEGORIES = 50
"""Categories of one column that get an input each. Rarer ones share one more."""
MAX_GENERATED_ROWS = 5_000
MAX_NOISE = 0.5
"""Of a generated table, such as the spiral."""

MAX_LAYERS = 6
MAX_UNITS = 512
MAX_WEIGHTS = 500_000
MAX_EPOCHS = 100_000
MAX_MODEL_BYTES = 32 * 2**20

MEMORY_VARIABLE = "BANKNOTE_LAB_MEMORY_MB"
"""Sets the memory budget. Without it, the budget is half of what the machine allows."""

TIME_VARIABLE = "BANKNOTE_LAB_TIME_LIMIT"
"""Sets the seconds after which the app stops a piece of work, and keeps its result so far."""
DEFAULT_TIME_LIMIT = 180
WORKERS_PER_LANE = 2
"""Quick work, heavy work and classifying files each have a lane, and wait only for their like."""
KEPT_MINUTES = 30
"""How long a visitor's work waits for them to come back."""
SESSION_BYTES = 2**20
"""What a visitor counts for in the budget, beside their tables and runs."""
MAX_HISTORY_RUNS = 30
MAX_HISTORY_BYTES = 64 * 2**20
"""One visitor's earlier runs, with the earlier uploads that they were made on."""
MAX_SHARED_RUN_BYTES = 32 * 2**20
"""Runs on bundled tables, kept for all visitors."""
