"""What can be said from the sub-unit alone, with no shadow drawn and no reader run."""
