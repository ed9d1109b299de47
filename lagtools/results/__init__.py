"""What the calls return: thin wrappers, with their display, plots and exports."""
