"""The frozen probes' constants (§3.7), apart from the probes so that a receipt needs no scikit-learn."""

FOLDS = 4
PROBE_SEED = 0
HIDDEN_UNITS = 64
MLP_ITERATIONS = 500
LOGISTIC_ITERATIONS = 2000
