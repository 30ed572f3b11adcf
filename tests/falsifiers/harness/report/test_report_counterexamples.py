"""A counterexample can be understood and replayed from the page alone."""

import shlex
import shutil
import subprocess

import pytest

from adversarial_substrates import describe
from adversarial_substrates.spec import Channel, Spec
from falsifiers.harness.report.counterexamples import MOST_SKETCHES_PER_CLAIM, counterexamples_of
from falsifiers.harness.report.html import render
from tests.support import report_samples as samples
from tests.support.report_samples import LEDGER, Page

CLAIM = "lossy-resists"
BANKED = LEDGER.banked(CLAIM)[0]


def test_the_page_rebuilds_the_spec_wherever_it_was_kept(tmp_path):
    kept = tmp_path / "it's <a> $folder" / "my spec;.json"
    kept.parent.mkdir()
    shutil.copy(BANKED, kept)
    page, spec = Page(render(samples.refuted(CLAIM, kept))), Spec.load(BANKED)
    assert describe.sentence(spec) in page.text
    assert describe.formula(spec) in page.text
    assert str(tmp_path) not in page.text
    save, check = page.replays[0].splitlines()
    subprocess.run(["sh", "-c", save], cwd=tmp_path, check=True)
    program, command, file, *options = shlex.split(check)
    assert (program, command, options) == ("shadowlaw", "check", ["--claim", CLAIM, "--reader", "ideal"])
    assert Spec.load(tmp_path / file) == spec


@pytest.mark.parametrize(
    ("claim_id", "shown"),
    [
        (CLAIM, "x_c: one sub-unit"),
        ("encoded-continuous-resists", "x_c: its twin"),
        ("injective-determines-probes", "features of one sub-unit"),
    ],
)
def test_the_plot_suits_the_claim(claim_id, shown):
    (plot,) = Page(render(samples.refuted(claim_id))).plots
    assert shown in plot


def test_each_gets_its_own_measurement_and_a_repeat_is_shown_once(tmp_path):
    found, again = tmp_path / "found.json", tmp_path / BANKED.name
    Spec(continuous=Channel(carrier="position", points=2), k=2).save(found)
    shutil.copy(BANKED, again)
    checks = [
        samples.check(kind, CLAIM, key, "in full").model_copy(update={"spec": str(path), "measured": f"by {kind}"})
        for kind, key, path in [("search", "search", found), ("replay", BANKED.stem, BANKED)]
    ]
    report = samples.refuted(CLAIM, BANKED, found, again).model_copy(update={"checks": checks})
    assert [example.evidence for example in counterexamples_of(CLAIM, report)] == ["by replay", "by search"]


@pytest.mark.parametrize("content", [None, '{"version": 1, "contin'])
def test_a_missing_or_broken_spec_does_not_cost_the_page(tmp_path, content):
    path = tmp_path / "it's gone.json"
    if content:
        path.write_text(content)
    page = Page(render(samples.refuted(CLAIM, path)))
    assert "cannot read the substrate spec" in page.text
    assert shlex.split(page.replays[0]) == ["shadowlaw", "check", str(path), "--claim", CLAIM, "--reader", "ideal"]


def test_sketches_are_limited_in_number_and_size(tmp_path):
    specs = [Spec(continuous=Channel(carrier="position", points=2), k=k, nuisance=16) for k in (4096, 1, 2, 3, 4)]
    paths = [tmp_path / f"{spec.name}.json" for spec in specs]
    for spec, path in zip(specs, paths, strict=True):
        spec.save(path)
    examples = counterexamples_of(CLAIM, samples.refuted(CLAIM, *paths))
    assert [bool(example.plot) for example in examples] == [0 < i < MOST_SKETCHES_PER_CLAIM for i in range(5)]
    assert all(example.replay and (example.plot or example.remark) for example in examples)


@pytest.mark.parametrize(("claim_id", "constructed"), [("injective-determines-probes", True), (CLAIM, False)])
def test_a_constructed_counterexample_says_so_where_nothing_replayed_it(claim_id, constructed):
    [shown] = counterexamples_of(claim_id, samples.refuted(claim_id).model_copy(update={"checks": []}))
    assert ("constructed, not found" in shown.sentence) == constructed
