"""From aligned data to a `LaggedDataset`: the log transform, deterministic terms and outliers."""
