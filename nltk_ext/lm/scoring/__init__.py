"""From a model's probabilities and backoff weights to scores and generated words."""
