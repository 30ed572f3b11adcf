"""§3.14: the optics against Können and Tinbergen's polarimetry of the 22° halo (1991), and the ±V target.

Net V as a population's handedness is quarantined by the paper, and nothing here asserts it.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from scipy.optimize import minimize_scalar

from law_core._support.arrays import Floats
from law_core._support.streams import spawned
from law_core.checks.checklist import Answer, Check
from law_core.findings import Finding, all_of, compare, fact
from law_core.optics import ice, mueller
from law_core.optics.halo import Sky, trace_halo
from law_core.optics.plate import Circle, trace_plates

RAYS = 400_000
# A sum over random rays counts as zero within this many standard errors.
STANDARD_ERRORS = 4.5
# The light at the very edge has passed the prism symmetrically.
FLOOR_WIDTH_DEG = 0.02
FEATURE_WIDTH_DEG = 15
# The paper's "about a per cent" is taken to mean within this factor.
ABOUT = 3.0
FORWARD_MODEL = "a forward model, never an observation"


def _near(label: str, value: float, target: float, tolerance: float) -> Finding:
    return fact(bool(abs(value - target) <= tolerance), f"{label} = {value:.4g}, against {target:.4g} ± {tolerance:g}")


def _standard_errors(terms: Floats) -> float:
    """How far the sum of independent terms lies from zero."""
    return float(abs(terms.sum()) / np.linalg.norm(terms)) if terms.any() else 0.0


def _cancels(label: str, terms: Floats) -> Finding:
    return compare(f"{label} in standard errors", _standard_errors(terms), STANDARD_ERRORS, at_least=False)


@cache
def halo(ordinary_index: float = ice.ORDINARY_INDEX, extraordinary_index: float = ice.EXTRAORDINARY_INDEX) -> Sky:
    return trace_halo(spawned(0, "halo"), RAYS, ordinary_index, extraordinary_index)


@cache
def circle() -> Circle:
    return trace_plates(spawned(0, "plates"), RAYS)


def fresnel_floor(isotropic: Sky) -> Finding:
    edge = isotropic.between(0, isotropic.angle_deg.min() + FLOOR_WIDTH_DEG)
    return _near("polarisation in % without birefringence", 100 * edge.polarisation(), 3.71, 0.1)


def birefringent_split(sky: Sky) -> Finding:
    # The measured figure has two decimals.
    return _near("split in degrees", sky.edge_deg(radial=False) - sky.edge_deg(radial=True), 0.11, 0.01)


def _ledge(sky: Sky) -> Sky:
    """The inner nine tenths of the measured split, which does not presume that the model has one."""
    return sky.between(0, sky.angle_deg.min() + 0.1)


def polarised_ledge(sky: Sky) -> Finding:
    i, q = _ledge(sky).stokes[:2].sum(axis=1)
    return _near("radial polarisation of the ledge in %", -100 * q / i, 100, 2)


def no_oblique_polarisation(sky: Sky) -> Finding:
    """Skew rays do carry U, so that it vanishes only because the two skews cancel."""
    ledge = _ledge(sky)
    i, _, u, _ = ledge.stokes
    one_skew = ledge.skew > 0
    return all_of(
        [
            _cancels(f"U/I = {u.sum() / i.sum():.4f}, which", u),
            ~_cancels(f"for one skew alone {u[one_skew].sum() / i[one_skew].sum():.4f}, which", u[one_skew]),
        ]
    )


def retardance_peak() -> Finding:
    def advance(incidence: float) -> float:
        """The retardance in degrees, read off the Stokes vector of light polarised at 45°."""
        light = mueller.reflect_totally(mueller.Stokes(1, 0, 1, 0), math.cos(math.radians(incidence)), 1 / ice.INDEX)
        return math.degrees(math.atan2(light.v, light.u))

    critical = math.degrees(math.asin(1 / ice.INDEX))
    peak = float(minimize_scalar(lambda incidence: -advance(incidence), bounds=(critical, 90)).x)
    # Fresnel's closed forms for the peak and for where it lies.
    height = math.degrees(2 * math.atan((ice.INDEX - 1 / ice.INDEX) / 2))
    place = math.degrees(math.asin(math.sqrt(2 / (ice.INDEX**2 + 1))))
    return all_of([_near("peak in degrees", advance(peak), height, 1e-3), _near("its incidence", peak, place, 1e-3)])


def _features(rays: Circle) -> Floats:
    """Stretches of the circle, numbered ±1, ±2, … outwards from the sun."""
    numbers: Floats = np.sign(rays.azimuth_deg) * np.ceil(np.abs(rays.azimuth_deg) / FEATURE_WIDTH_DEG)
    return numbers


def per_feature_v(rays: Circle, limit_percent: float, *, at_least: bool) -> Finding:
    feature = np.unique_inverse(_features(rays)).inverse_indices
    v, i = np.bincount(feature, rays.circular), np.bincount(feature, rays.intensity)
    typical, most = 100 * np.abs(v).sum() / i.sum(), 100 * np.abs(v / i).max()
    label = f"|V|/I of a {FEATURE_WIDTH_DEG}° stretch in %, {most:.2f} at most and on average"
    return compare(label, typical, limit_percent, at_least=at_least)


def antisymmetric_v(rays: Circle) -> Finding:
    feature = _features(rays)
    pairs = [np.abs(feature) == number for number in np.unique(np.abs(feature))]
    even = max((rays.circular[pair] for pair in pairs), key=_standard_errors)
    odd = max(((rays.circular * np.sign(feature))[pair] for pair in pairs), key=_standard_errors)
    return all_of([_cancels("the largest V(φ) + V(−φ)", even), ~_cancels("the largest V(φ) − V(−φ)", odd)])


def net_v_cancels(rays: Circle) -> Finding:
    return _cancels(f"net V/I = {rays.circular.sum() / rays.intensity.sum():.4%}, which", rays.circular)


def one_hand_does_not_cancel(rays: Circle) -> Finding:
    v, i = rays.circular[rays.hand > 0], rays.intensity[rays.hand > 0]
    return ~_cancels(f"V/I of the left turns = {v.sum() / i.sum():.2%}, which", v)


def _check(subject: str, name: str, find: Callable[[], Finding]) -> Check:
    def answer() -> Answer:
        found = Answer.of(find())
        return found._replace(evidence=f"{found.evidence} ({FORWARD_MODEL})")

    return Check("control", subject, name, answer)


def halo_checks() -> Iterator[Check]:
    yield _check("halo", "fresnel-floor", lambda: fresnel_floor(halo(ice.INDEX, ice.INDEX)))
    yield _check("halo", "birefringent-split", lambda: birefringent_split(halo()))
    yield _check("halo", "polarised-ledge", lambda: polarised_ledge(halo()))
    yield _check("halo", "no-u", lambda: no_oblique_polarisation(halo()))


def circle_checks() -> Iterator[Check]:
    yield _check("parhelic-circle", "retardance-peak", retardance_peak)
    yield _check("parhelic-circle", "v-is-no-smaller", lambda: per_feature_v(circle(), 1 / ABOUT, at_least=True))
    yield _check("parhelic-circle", "v-is-no-larger", lambda: per_feature_v(circle(), ABOUT, at_least=False))
    yield _check("parhelic-circle", "antisymmetric-v", lambda: antisymmetric_v(circle()))
    yield _check("parhelic-circle", "net-v-cancels", lambda: net_v_cancels(circle()))
    yield _check("parhelic-circle", "one-hand-remains", lambda: one_hand_does_not_cancel(circle()))
