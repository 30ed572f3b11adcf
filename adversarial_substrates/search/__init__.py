"""Looking for a counterexample: strategies over the grammar, a bounded search, and shrinking."""
