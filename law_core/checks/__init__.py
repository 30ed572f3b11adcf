"""From measurements to answers: the checks of a substrate, its void gates, audits, controls and pre-registration."""
