"""Statistical tests of a trained model."""
