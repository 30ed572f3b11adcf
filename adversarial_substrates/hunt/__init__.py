"""The hunt: a guided, resumable search for substrates that break claims, on one machine or a cluster."""
