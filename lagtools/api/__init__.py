"""The calls that users make. Only this package chooses defaults."""
