"""§5.2. Can a continuous variable get through the average by riding on an integer?

The law says that the kind of a variable decides its fate, so a winding number should not save a continuous one. The
repairs say that the carrier decides, whatever the kind.
"""

from falsifiers.properties import AnySpec, Substrates, claim
from law_core.claims.floor_words import legible, visible
from law_core.claims.words import encoded, readable, resists


@claim(
    "encoded-continuous-resists",
    "readable and encoded ⇒ resists (§5.2)",
    given=Substrates(needs=("cont",), averaging=True, encoded=True, smeared=("cont",), spared=("disc",)),
    refutation="A continuous variable survives by riding on an integer.",
)
def test_encoded_continuous_resists(spec: AnySpec) -> None:
    """An x_c that would wash out as a phase also washes out when an integer invariant carries it."""
    spec.assume(readable & encoded)
    spec.expect(resists)


@claim(
    "visible-continuous-survives",
    "x_c's mean signature stands above the floor, however it is encoded ⇒ does not resist",
    given=Substrates(needs=("cont",), floor=True),
    repair=True,
)
def test_visible_continuous_survives(spec: AnySpec) -> None:
    """An x_c that moves the shadow by more than the noise and the ensemble's scatter can be read."""
    spec.assume(visible)
    spec.expect(~resists)


@claim(
    "legible-continuous-survives",
    "a linear or Fourier reader has an exact R² of 0.12, however x_c is encoded ⇒ does not resist",
    given=Substrates(needs=("cont",), floor=True),
    repair=True,
    proved=True,
)
def test_legible_continuous_survives(spec: AnySpec) -> None:
    """The best reader does at least as well as one whose score follows from a single sub-unit."""
    spec.assume(legible)
    spec.expect(~resists)
