"""From cells to a `Dataset`: the label, the features and notes on them."""
