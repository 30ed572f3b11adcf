"""Small reports for the page's tests, and a reader of the page."""

import base64
from functools import cache
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd

import falsifiers
from adversarial_substrates.ledger import PACKAGED, Ledger
from falsifiers.catalogue import CLAIMS
from falsifiers.harness.expectations import expectation, result_of
from falsifiers.harness.report.assemble import assemble
from falsifiers.harness.report.firing import with_falsifiers
from falsifiers.harness.report.schema import ClaimReport, PortfolioRow, Report, SubstrateReport, Verdicts
from law_core import Substrate
from law_core.checks.checklist import checks_of
from law_core.checks.study import Study
from law_core.model.cell_facts import ShadowSample
from law_core.model.protocol import Protocol

STORED = Path(__file__).parents[1] / "stored" / "version-1"
LEDGER = Ledger.open(PACKAGED)
AWKWARD_NAMES = [
    "<script>document.title='x'</script>",
    "\"><img src=x.png> & 'quoted'",
    "../a/b\\c #1?",
    "$\\frac{1}{$ {{ 7 * 7 }}",
    "影の法則 ظل тень",
    "w" * 200,
]


class Page(HTMLParser):
    """The visible text, the elements and the replay commands."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.replays, self._parts, self._inside = [], [], [], None
        self.feed(html)
        self.text = " ".join("".join(self._parts).split())

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        if tag in ("style", "pre"):
            self._inside = tag

    def handle_endtag(self, tag):
        if tag == self._inside:
            self._inside = None

    def handle_data(self, data):
        if self._inside == "pre":
            self.replays.append(data)
        if self._inside != "style":
            self._parts.append(data)

    def attributes(self, name):
        return [attrs[name] for _, attrs in self.elements if name in attrs]

    @property
    def plots(self):
        svgs = [uri for uri in self.attributes("src") if uri.startswith("data:image/svg")]
        return [base64.b64decode(uri.partition(",")[2]).decode() for uri in svgs]


def measured(substrate, readers=("ideal",), claims=("lossy-resists",)):
    study = Study(substrate, Protocol((0, 1, 2), 200))
    checks = checks_of(study, readers, [CLAIMS[claim_id] for claim_id in claims], "none")
    return assemble([result_of(check.run(), expectation(check, LEDGER)) for check in checks], LEDGER)


@cache
def one_variable():
    return measured(Substrate("drift", lambda u: (u.x_c + u.spread)[:, None], x_c=(-1, 1), k=64))


@cache
def unreadable():
    return measured(
        Substrate("fog", lambda u: np.sin(u.x_d + u.spread)[:, None], x_d=(-1, 1), noise=30, k=4), claims=()
    )


@cache
def mapped():
    """Each variable is seen through Gaussian noise of variance λ²/K + 0.1²."""
    both = Substrate(
        "<b>drift</b>", lambda u: np.column_stack([u.x_c, u.x_d]) + u.lam * u.draws, (-1, 1), (-1, 1), draws=2
    )
    return falsifiers.check(both, lambdas=(0, 1, 6), k=(1, 16, 256), jobs=1, quiet=True).report


@cache
def recorded():
    """x_d is always there, and x_c only at λ = 0."""
    rng, lam = np.random.default_rng(0), np.repeat([0.0, 1.0], 600)
    x_c, x_d = rng.uniform(-1, 1, len(lam)), rng.choice([-1, 1], len(lam))
    features = np.column_stack([x_c * (1 - lam), x_d]) + rng.normal(0, 0.15, (len(lam), 2))
    labels = {"lambda": lam, "x_c": x_c, "x_d": np.where(x_d < 0, "<b>left</b>", "right")}
    frame = pd.DataFrame(labels | {"a": features[:, 0], "b": features[:, 1]})
    return falsifiers.check(frame, independent_rows=True, jobs=1, quiet=True).report


def substrate(**changes):
    rows = np.random.default_rng(0).normal(size=(4, 6)).tolist()
    fields = {
        "lambdas": [0, 1, 2],
        "verdicts": {"frozen": "gates_hold", "ideal": "law_falsified_continuous_survives"},
        "gates": {"frozen": {"resists": "holds", "determined": "holds"}, "ideal": {"resists": "violated"}},
        "frozen": {"cont": [0.98, 0.7, 0.05], "disc": [1, 1, 0.99]},
        "ideal": {"cont": [(0.97, 1), (0.8, 0.84), (0.37, 0.41)], "disc": [(0.99, 1)] * 3},
        "shadows": [ShadowSample(lam=lam, x_c=[0, 1, 0, 1], classes=[0, 0, 1, 1], shadows=rows) for lam in (0, 2)],
    }
    return SubstrateReport(**fields | changes)


def check(kind, subject, key, evidence, outcome="violated", status="xfailed"):
    """As the first release stored it, with its other fields left to the key."""
    stored = {"kind": kind, "subject": subject, "key": key, "outcome": outcome, "status": status, "evidence": evidence}
    return Report.parse({"schema": 1, "complete": True, "checks": [stored]}, "sample").checks[0]


def refuted(claim_id, *paths):
    paths = paths or LEDGER.banked(claim_id)[:1]
    claim = ClaimReport(says=CLAIMS[claim_id].says, standing="refuted", counterexamples=list(map(str, paths)))
    return Report(complete=True, claims={claim_id: claim})


def as_the_ledger_has_it():
    """A whole run of the suite, as far as the ledger tells it."""
    stands = ClaimReport(standing="stands", examples=90, in_scope=40)
    claims = {
        claim_id: refuted(claim_id).claims[claim_id] if LEDGER.standing(claim_id) == "refuted" else stands
        for claim_id in CLAIMS
    }
    tree = Verdicts(synthetic="operator_confirmed_synthetic", synthetic_ideal="law_falsified_continuous_survives")
    return with_falsifiers(Report(complete=True, verdicts=tree, claims=claims))


def without_sketches(report):
    """Its page is made at once, since no counterexample has to be measured for a plot."""
    claims = {claim_id: claim.model_copy(update={"counterexamples": []}) for claim_id, claim in report.claims.items()}
    return report.model_copy(update={"claims": claims})


def everything(names):
    """Every section, with each name in every place where a user's text can stand."""
    return Report(
        complete=False,
        verdicts=Verdicts(
            synthetic="operator_confirmed_synthetic", synthetic_ideal="law_falsified_continuous_survives"
        ),
        substrates={
            name: substrate(
                description=name,
                formula=name,
                notes=[name],
                deviations=[name],
                voids=["void_label_leak"],
                claims={"lossy-resists": "violated"},
            )
            for name in names
        },
        claims=refuted("lossy-resists").claims,
        portfolio=[PortfolioRow(name=name, paper=name, measured=name, evidence=name, caveat=name) for name in names],
        checks=[check("claim", name, "lossy-resists", name, status="failed") for name in names],
        lost={name: name for name in names},
    )
