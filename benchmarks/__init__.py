"""Speed, memory and error rates, measured. Nothing here runs in the gate."""
