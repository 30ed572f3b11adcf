"""The ideal reader: a bracket on what any reader could recover. docs/method.md derives it."""
