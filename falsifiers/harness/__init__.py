"""The pytest plugin, the report and the command line."""
