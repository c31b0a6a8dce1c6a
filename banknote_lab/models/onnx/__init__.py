"""A model as an ONNX graph, from raw values to the probabilities that `predict_proba` gives."""
