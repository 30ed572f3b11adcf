"""The answer on the law, in the words that the terminal, Markdown and the page all open with."""

from collections.abc import Sequence
from typing import NamedTuple

from falsifiers.catalogue import CLAIMS, FALSIFIERS, Falsifier
from falsifiers.harness.report.firing import with_falsifiers
from falsifiers.harness.report.schema import Report, Verdicts, Witness
from falsifiers.harness.report.wording import READER_NAMES, Tone, count, explain, listed
from law_core.catalogue import BUILT_IN

NUMBERS = ("none", "one", "two", "three", "all four")
MOST_NAMED = 3


class FalsifierRow(NamedTuple):
    section: str
    title: str
    tone: Tone
    state: str
    # What was seen, and the substrate that showed it.
    finding: str
    substrate: str = ""
    # The claim that fell.
    claim: str | None = None


class Overview(NamedTuple):
    tone: Tone
    headline: str
    rows: Sequence[FalsifierRow]


class StandingClaim(NamedTuple):
    id: str
    support: str
    says: str


def is_about_the_law(report: Report) -> bool:
    """Or else only about a user's own substrates or claims, whose answer then comes first."""
    if report.verdicts != Verdicts() or report.portfolio or report.intervention:
        return True
    searched = any(claim.examples or claim.counterexamples for key, claim in report.claims.items() if key in CLAIMS)
    # Only the suite's report lists a claim that nothing tried.
    tried = {check.name for check in report.checks if check.kind == "claim"}
    return searched or bool(report.claims.keys() & CLAIMS.keys() - tried)


def overview(report: Report) -> Overview:
    report = with_falsifiers(report)
    return Overview(*_headline(report), [_row(falsifier, report) for falsifier in FALSIFIERS])


def _headline(report: Report) -> tuple[Tone, str]:
    states = [own.fired for own in report.falsifiers.values()]
    fired, untested = states.count(True), states.count(None)
    gaps = f"{NUMBERS[untested]} {'was' if untested == 1 else 'were'} not fully tested"
    if fired:
        rest = f", and {gaps}" if untested else ""
        return (
            "against",
            f"The law does not hold as the paper words it: {NUMBERS[fired]} of its falsifiers fired{rest}.",
        )
    failing = {
        READER_NAMES[reader].lower(): True
        for branches in report.verdicts_by_slate.values()
        for reader, branch in branches.items()
        if explain(branch).tone == "against"
    }
    if failing:
        return "against", f"The law fails on the paper's own substrates, according to {listed(list(failing))}."
    if untested == len(states):
        return "open", "This run does not say whether the law holds: none of its four falsifiers was fully tested."
    if untested:
        return "open", f"This run does not say whether the law holds: no falsifier fired, but {gaps}."
    return "for", "The law survived this run: none of its four falsifiers fired. That is no proof."


def _row(falsifier: Falsifier, report: Report) -> FalsifierRow:
    own, heading = report.falsifiers[falsifier.name], (falsifier.section, falsifier.title)
    if own.fired and own.witnesses:
        first = own.witnesses[0]
        finding = CLAIMS[first.claim].refutation if first.claim in CLAIMS else ""
        return FalsifierRow(*heading, "against", "fired", finding, _substrates(own.witnesses), first.claim)
    in_scope = sum(report.claims[key].in_scope for key in own.claims if key in report.claims)
    if own.fired is False:
        finding = f"A search met {count(in_scope, 'substrate')} in scope, and found no counterexample."
        return FalsifierRow(*heading, "for", "did not fire", finding)
    about = [check for check in report.checks if {check.subject, check.name} & set(own.claims)]
    if in_scope or about:
        return FalsifierRow(*heading, "open", "not fully tested", "What ran is too little to say either way.")
    return FalsifierRow(*heading, "open", "not tested", "")


def _substrates(witnesses: Sequence[Witness]) -> str:
    """The first in words, and by name the built-in ones that broke the same claim."""
    first, *others = (witness for witness in witnesses if witness.claim == witnesses[0].claim)
    words = first.substrate if first.spec else ": ".join(filter(None, (first.name, first.substrate)))
    sentences = [f"{(words or first.name).rstrip('.')}."]
    if not first.measured:
        sentences.append("It is the ledger's, and was not measured again.")
    if named := [witness.name for witness in others if witness.name in BUILT_IN][:MOST_NAMED]:
        sentences.append(f"Also {listed(named)}.")
    return " ".join(sentences)


def standing_claims(report: Report) -> list[StandingClaim]:
    """The built-in claims that survived this run's search, the proved ones first."""
    standing = [CLAIMS[key] for key, claim in report.claims.items() if key in CLAIMS and claim.standing == "stands"]
    return [
        StandingClaim(claim.id, "proved" if claim.proved else "conjectured", claim.says)
        for claim in sorted(standing, key=lambda claim: not claim.proved)
    ]


def what_stands(report: Report) -> str:
    supports = [claim.support for claim in standing_claims(report)]
    kinds = {"proved claim": supports.count("proved"), "conjecture": supports.count("conjectured")}
    counted = listed([count(number, noun) for noun, number in kinds.items() if number])
    return f"The law that stands: {counted}, to which this run found no counterexample." if supports else ""


def the_rest(report: Report) -> str:
    """A count of the built-in claims that neither fire a falsifier nor stand."""
    own = [(CLAIMS[key], claim.standing) for key, claim in report.claims.items() if key in CLAIMS]
    fallen = [claim for claim, standing in own if standing == "refuted" and not claim.refutation]
    repairs = sum(claim.repair for claim in fallen)
    counts = {
        f"{count(repairs, 'repair')} fell, which the paper does not claim.": repairs,
        f"{count(len(fallen) - repairs, 'claim')} fell through a threshold or the paper's probes, not the law.": (
            len(fallen) - repairs
        ),
    }
    unsettled = sum(standing == "incomplete" for _, standing in own)
    counts[f"{count(unsettled, 'claim')} {'was' if unsettled == 1 else 'were'} not fully tested."] = unsettled
    return " ".join(sentence for sentence, number in counts.items() if number)


def portfolio_count(report: Report) -> str:
    systems = [row for row in report.portfolio if not row.control]
    names = {row.name for row in systems}
    held = sum(
        check.kind == "regime" and check.subject in names and check.outcome == "holds" for check in report.checks
    )
    caveat = " Some are stand-ins or forward models." if any(row.caveat for row in systems) else ""
    return f"{held} of {count(len(systems), 'system')} measured in the regime that the paper gives.{caveat}"
