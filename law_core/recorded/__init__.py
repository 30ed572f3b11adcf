"""Recorded data, which has no generator and no noise model: recovery is bounded from below only."""
