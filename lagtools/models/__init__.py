"""Models beyond the core's, and faster implementations of the core's protocols."""
