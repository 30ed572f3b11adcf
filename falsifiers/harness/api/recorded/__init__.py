"""`shadowlaw check` on recorded data."""
