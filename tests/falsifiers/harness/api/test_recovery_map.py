"""The map over K and λ, and how far each variable survives at one K."""

import itertools
import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from adversarial_substrates.spec import Spec
from falsifiers import CheckResult, check
from falsifiers.harness.cli import main
from falsifiers.harness.report import markdown
from falsifiers.harness.report.html import render
from falsifiers.harness.report.schema import Report
from law_core import InvalidInput, Substrate
from tests.support import known_answers as known
from tests.support import manual
from tests.support import report_samples as samples
from tests.support.own_substrates import phase

pytestmark = pytest.mark.usefixtures("own_folder")

QUICK = {"lambdas": (0, 2), "jobs": 1, "quiet": True}
IDEAL = {**QUICK, "reader": "ideal", "claims": []}


def test_every_cell_brackets_its_closed_form():
    result = CheckResult(samples.mapped())
    assert len(result.curves) == 9
    for (k, lam), cell in result.curves.iterrows():
        width = np.sqrt(lam**2 / k + 0.01)
        assert cell.ideal_cont_low <= known.cont_through_gaussian(width) <= cell.ideal_cont_high
        assert cell.ideal_disc_low <= 2 * stats.norm.cdf(1 / width) - 1 <= cell.ideal_disc_high
    assert result.substrate.smallest_k == {"cont": [1, 16, None], "disc": [1, 16, 256]}
    assert result.substrate.by_k[1].fates == {"cont": ["kept", "not kept", "lost"], "disc": ["kept", "lost", "lost"]}
    assert (result.exit_code, result.report.complete, result.substrate.verdicts) == (0, True, {})


def test_the_terminal_the_summary_the_page_and_the_json_show_one_map(capsys):
    result = CheckResult(samples.mapped())
    result.save(json="map.json")
    assert Report.load("map.json").to_json() == result.report.to_json()
    assert markdown.main(["map.json"]) == 0
    page = samples.Page(render(result.report))
    for text in (str(result), capsys.readouterr().out.replace("\\", ""), page.text):
        assert (
            "At K = 1, x_c is kept at λ = 0, and lost from λ = 6. x_d is kept at λ = 0, and fails from λ = 1." in text
        )
        assert "smallest K that keeps x_d" in text
        assert "<b>drift</b>" in text
        assert all(str(cell) in text for own in result.substrate.by_k.values() for cell in own.ideal.cont)
    assert "smallest K that keeps it" in page.plots[0]
    dots = [axes.lines[0].get_xydata().tolist() for axes in result.plot().axes]
    assert dots == [[[0, 0], [1, 1]], [[0, 0], [1, 1], [2, 2]]]


def test_the_typical_error_is_the_posteriors_width_in_the_units_of_x_c():
    latency = Substrate("latency", lambda u: u.x_c + u.spread, x_c=stats.norm(400, 40), unit_noise=30)
    result = check(latency, lambdas=(0, 40), k=(1, 9), jobs=1, quiet=True)
    for k, own in result.substrate.by_k.items():
        for lam, (least, most) in zip((0, 40), own.ideal.typical_error, strict=True):
            assert 0.8 * most < least < (40**-2 + k / (30**2 + lam**2)) ** -0.5 < most
            assert f"({least:.2g} to {most:.2g})" in str(result)


def test_one_k_shows_the_error_by_the_probes_too():
    drift = Substrate("drift", lambda u: u.x_c + u.spread, x_c=(100, 160), noise=3, k=1)
    result = check(drift, reader="frozen", n=200, claims=[], **QUICK)
    assert result.substrate.frozen.typical_error == pytest.approx([3, np.hypot(3, 2)], rel=0.15)
    assert "x_c's error, probes" in str(result)


def test_a_larger_ensemble_may_lose_what_a_smaller_one_keeps():
    """x_d is the size of the scatter, which averaging takes under the noise."""
    scatter = Substrate("scatter", lambda u: (u.x_d * u.spread)[:, None], x_d=(0, 1), noise=0.2, population="two_point")
    result = check(scatter, k=(1, 256), **QUICK)
    assert result.substrate.smallest_k == {"disc": [None, 1]}
    assert "1 (not kept at 256)" in str(result)
    assert result.substrate.by_k[1].survives.disc.model_dump() == {"kept_to": None, "lost_from": None}


def test_a_cell_on_the_level_is_undecided_and_no_smallest_k():
    result = check(known.gaussian_cont(0.70, k=4).substrate, k=(4, 64), **QUICK)
    assert result.substrate.smallest_k == {"cont": [4, 64]}
    assert "64 (undecided at 4)" in str(result)
    assert "A larger effort" in str(result)


def test_a_cell_near_the_level_gets_a_second_look():
    result = check(known.gaussian_cont(0.72, k=4).substrate, k=(1, 4), **QUICK)
    assert result.substrate.by_k[4].fates["cont"][-1] == "kept"


def test_a_weak_variable_leaves_the_answer_on_the_other():
    def subunit(units):
        return np.column_stack([0.01 * units.x_c, units.x_d + units.spread])

    faint = Substrate("faint", subunit, x_c=(-1, 1), x_d=(-1, 1))
    one, several = check(faint, **IDEAL), check(faint, k=(1, 64), **QUICK)
    for result in (one, several):
        assert result.substrate.survives.model_dump() == {
            "cont": {"kept_to": None, "lost_from": 0},
            "disc": {"kept_to": 2, "lost_from": None},
        }
        assert "x_c is lost at every λ. x_d is kept at every λ." in str(result)
        assert "x_d is kept at every λ." in samples.Page(render(result.report)).text
    assert (one.substrate.verdicts, one.exit_code) == ({"ideal": "void_underpowered"}, 2)
    assert (several.substrate.voids, several.exit_code) == ([], 0)


def test_a_gate_decides_a_cell_that_its_bracket_leaves_open():
    substrate = check(known.gaussian_cont(0.075, noise_share=0.1).substrate, **IDEAL).substrate
    assert substrate.ideal.cont[-1].high > 0.1
    assert (substrate.gates["ideal"]["resists"], substrate.survives.cont.lost_from) == ("holds", 2)


def test_only_an_upper_bound_shows_a_loss():
    probes = check(phase(), k=(8, 16), reader="frozen", n=60, **QUICK)
    assert probes.substrate.frozen.cont[-1] < 0.1
    assert "by the paper's probes" in str(probes)
    noiseless = check(replace(phase(), noise=0), k=(8, 16), effort=0.01, **QUICK)
    for report in (probes.report, noiseless.report, samples.recorded()):
        assert CheckResult(report).substrate.survives.cont.model_dump() == {"kept_to": 0, "lost_from": None}


def test_a_faulty_generator_voids_a_map():
    result = check(Substrate("copy", lambda u: (u.x_c + u.spread)[:, None], (-1, 1), noise=0), k=(4, 8), **QUICK)
    assert (result.substrate.voids, result.exit_code) == (["void_label_leak"], 2)


def test_a_list_of_one_k_is_that_k():
    assert check(phase(), k=np.array([8, 8]), **IDEAL).report == check(phase(), k=8, **IDEAL).report


def test_a_spec_gives_one_map_whose_parts_fit_the_screen():
    result = check(Spec(formulas=["x_c + spread"]), k=range(1, 7), **QUICK)
    assert (len(result.report.substrates), list(result.substrate.by_k)) == (1, [1, 2, 3, 4, 5, 6])
    assert all(f"{own.ideal.cont[-1]}" in str(result) for own in result.substrate.by_k.values())
    assert max(map(len, str(result).splitlines())) <= 110


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"k": []}, "k is empty"),
        ({"k": (4, 0)}, "k=0"),
        ({"k": (4, 8.5)}, "k=8.5"),
        ({"k": "4,8"}, "k='4,8'"),
        ({"k": itertools.count(1)}, "more than 32"),
        ({"k": (4, 8), "claims": ["crossover"]}, "do not apply: claims"),
        ({"k": (4, 8), "receipt": "law-receipt.json"}, "do not apply: receipt"),
    ],
)
def test_a_mistake_is_named(options, cause):
    with pytest.raises(InvalidInput, match=cause):
        check(phase(), **options)


def test_the_command_names_a_bad_list(capsys):
    with pytest.raises(SystemExit):
        main(["check", "S0", "--k", "16,many"])
    assert "whole numbers with commas between" in capsys.readouterr().err


@pytest.mark.slow
def test_the_manuals_map(tmp_path):
    shutil.copy(manual.ROOT / "examples" / "ring.py", tmp_path)
    (printed,) = manual.run(manual.block("docs/map.md", "--k 4,16,64"), tmp_path)
    assert manual.block("docs/map.md", "smallest K that keeps") in printed
