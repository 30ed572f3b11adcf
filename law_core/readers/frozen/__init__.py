"""The frozen probes: the paper's estimators and scoring, unchanged."""
