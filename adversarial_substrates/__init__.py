"""The adversary: substrate specs, their grammar and strategies, the hunt and the ledger."""
