"""From pairs of sentences to a trained model, and from a trained model to translations."""
