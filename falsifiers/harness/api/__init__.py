"""The Python calls, `check`, `law_checks` and `claim_checks`, and what they share with the commands."""
