"""What is predicted, and the trained `Model` that predicts it."""
