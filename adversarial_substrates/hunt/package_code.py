"""A digest of the code that draws and judges a hunt's substrates."""

from pathlib import Path

import adversarial_substrates
import law_core
from law_core.store import digest

# These have no part in judging a spec, so a change to them need not restart a hunt.
BYSTANDERS = ("recorded", "optics", "portfolio", "paper")


def package_digest() -> str:
    """The same for a checkout and for a wheel built from it, on any system."""
    roots = [Path(package.__path__[0]) for package in (law_core, adversarial_substrates)]
    files = [file for root in roots for file in root.rglob("[a-z_]*.py") if file.parent.name not in BYSTANDERS]
    return digest(*sorted(file.read_text("utf-8") for file in files))
