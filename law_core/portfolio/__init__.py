"""The seven systems of §2, each built from textbook equations and measured like the paper's own legs."""
