"""Selection beyond the papers: the stepwise search, pruning, stability and the Lipschitz index."""
