"""Predictions, forecasts and backtests, from one model or from an ensemble."""
