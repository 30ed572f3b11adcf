"""A measured figure beside its goal."""

MISSED = "MISSED"


def at_most(value, goal, unit=""):
    return _shown(value <= goal, f"≤ {goal:g}{unit}")


def at_least(value, goal, unit=""):
    return _shown(value >= goal, f"≥ {goal:g}{unit}")


def _shown(met, goal):
    return f"[{goal}: {'met' if met else MISSED}]"
