"""One report for pytest, `check` and `hunt`: its format, how it is assembled and how it is shown."""
