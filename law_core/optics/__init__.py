"""Textbook optics of ice crystals. Angles are in radians and lengths in µm unless a name says otherwise."""
