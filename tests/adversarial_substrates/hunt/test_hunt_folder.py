"""A hunt's folder outlives damage, edits to a claim and upgrades, and never adds up the rows of two claims."""

import inspect
import json
import shlex
import shutil
from contextlib import closing, suppress
from dataclasses import replace

import cloudpickle
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adversarial_substrates.hunt.controller import MOST_UNRESOLVED, ClaimState, HuntBudget, HuntController
from adversarial_substrates.hunt.folder import open_folder, open_unfinished
from adversarial_substrates.hunt.jobs import Screening, SearchProblem, judging_sources
from adversarial_substrates.hunt.results import LogRow
from adversarial_substrates.hunt.workers import Request, Sandboxes
from adversarial_substrates.ledger import PACKAGED, Ledger
from adversarial_substrates.spec import Spec
from falsifiers import test_no_crossover
from falsifiers.harness.api.hunt_problems import problems_named
from falsifiers.harness.cli import main
from falsifiers.harness.report.hunt import hunt_report, hunt_summary
from law_core._support.errors import InvalidInput
from tests.support import hunt_subjects as subjects
from tests.support.hunt_helpers import BOTH, SUBJECTS, finds, hunt, logged, own, report_of

pytestmark = pytest.mark.usefixtures("own_folder")


def test_a_torn_log_and_lost_files_resume_to_the_same_hunt(folder, finished):
    log = folder / "judged.jsonl"
    log.write_bytes(log.read_bytes()[: log.stat().st_size * 2 // 3])
    shutil.rmtree(folder / "finds")
    assert hunt(*BOTH, "--out", folder) == 1
    assert (logged(folder), finds(folder)) == (logged(finished), finds(finished))


@pytest.mark.parametrize(
    ("name", "edit", "complaint"),
    [
        ("hunt.json", lambda text: text.replace('"version": 1', '"version": 2'), "Upgrade shadowlaw"),
        ("hunt.json", lambda text: text[:30], "cannot read the hunt settings"),
        ("hunt.json", lambda text: text.replace('"seed": 3', '"seed": 4'), "with --seed 4 --max-k 4096"),
        ("hunt.json", lambda text: text.replace('"max_k": 4096', '"max_k": 99'), "with --seed 3 --max-k 99"),
        ("judged.jsonl", lambda text: "[]\n" + text, "line 1 of"),
        ("judged.jsonl", lambda text: "x" * 100_000, "line 1 of"),
        ("judged.jsonl", lambda text: text + text, "out of order"),
        ("judged.jsonl", lambda text: text.replace('"episode":0', f'"episode":{10**15}', 1), "out of order"),
        ("judged.jsonl", lambda text: text.replace('"unguided"', '"shrink"', 1), "nothing awaits"),
        ("judged.jsonl", lambda text: text.replace('"claim":"', '"claim":"../', 1), "should match pattern"),
    ],
)
def test_a_damaged_folder_is_refused_and_left_alone(folder, capsys, name, edit, complaint):
    (folder / name).write_text(edited := edit((folder / name).read_text("utf-8")), "utf-8")
    assert hunt(*BOTH, "--max-k", 4096, "--out", folder) == 2
    error = capsys.readouterr().err
    assert complaint in error
    assert "Traceback" not in error
    assert (folder / name).read_text("utf-8") == edited


def test_any_edit_to_the_log_is_reported_or_refused_with_a_message(folder):
    named, ledger = problems_named(BOTH[:2], None, 3, 64), Ledger.open(PACKAGED)
    names = {problem.claim.id: name for name, problem in named.items()}
    lines = (folder / "judged.jsonl").read_text("utf-8").splitlines()
    words = st.sampled_from(["confirm", "recheck", "shrink", "guided", "violated", "holds", "hung", "true", "two-ways"])

    @settings(max_examples=150, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(
        st.integers(0, len(lines) - 1),
        st.sampled_from([field.alias or name for name, field in LogRow.model_fields.items()]),
        words | st.none() | st.integers() | st.floats() | st.text(max_size=3) | st.lists(words, max_size=1),
    )
    def reported_or_refused(place, field, value):
        edited = [*lines[:place], json.dumps({**json.loads(lines[place]), field: value}), *lines[place + 1 :], ""]
        (folder / "judged.jsonl").write_text("\n".join(edited), "utf-8")
        with open_folder(folder) as opened, suppress(InvalidInput):
            report = hunt_report(HuntController(list(named.values()), opened, HuntBudget(examples=48), 60), ledger)
            assert "true: noise is at most 1" in "".join(hunt_summary(report, names, ledger, []))
            assert report.claims["true"].standing != "refuted"

    reported_or_refused()


def test_edited_claims_are_judged_afresh_and_the_old_ones_still_resume(folder, finished, tmp_path, capsys):
    code = SUBJECTS.read_text("utf-8").replace('spread_does_not("drops", "flips")', 'spread_does_not("drops")')
    (tmp_path / "edited.py").write_text(code, "utf-8")
    assert hunt("edited.py:two_ways", "--examples", 1, "--jobs", 1, "--out", folder) == 1
    claim, before = (report_of(place)["claims"]["two-ways"] for place in (folder, finished))
    still_true = [found["mechanism"] for found in before["hunt"]["mechanisms"] if "drops" in found["mechanism"]]
    assert 0 < len(still_true) < len(before["hunt"]["mechanisms"])
    assert sorted(found["mechanism"] for found in claim["hunt"]["mechanisms"]) == sorted(still_true)
    assert (claim["examples"], claim["hunt"]["unsettled"]) == (1, 0)
    assert "48 substrates in its log were judged by another version" in capsys.readouterr().err
    assert finds(finished).items() <= finds(folder).items()

    assert hunt(*BOTH, "--out", folder) == 1
    again = report_of(folder)["claims"]
    assert (again["two-ways"]["examples"], again["true"]["standing"]) == (48, "stands")
    assert len(again["two-ways"]["counterexamples"]) == len(before["counterexamples"])


def test_a_find_that_new_code_cannot_decide_keeps_its_claim_from_standing(tmp_path, capsys):
    for answer, code in ((False, 1), (None, 2)):
        (tmp_path / "mine.py").write_text(
            "from law_core.claims import Claim\nfrom law_core.findings import Finding\n"
            f"claim = Claim('mine', '', lambda t: Finding(True, 1, ''), lambda t: Finding({answer}, -1, ''))"
        )
        assert hunt("mine.py", "--minutes", 0.001, "--jobs", 1, "--out", "h") == code
    assert report_of(tmp_path / "h")["claims"]["mine"]["hunt"]["unsettled"] >= 1
    assert "no confirmation either way" in capsys.readouterr().out


def test_another_claim_may_join_a_hunt(folder):
    assert hunt(own("needle"), *BOTH, "--examples", 2, "--out", folder) == 1
    examples = {claim_id: claim["examples"] for claim_id, claim in report_of(folder)["claims"].items()}
    assert examples == {"needle": 2, "two-ways": 48, "true": 48}


def test_each_thing_that_judges_a_row_changes_its_code(tmp_path):
    def code(claim, strategy=None):
        return problems_named([claim], strategy, 0, 64)[claim].code

    (tmp_path / "edited.py").write_text(SUBJECTS.read_text("utf-8").replace("at_most(1)", "at_most(0.5)"), "utf-8")
    problem = problems_named([own("true")], None, 0, 64)[own("true")]
    others = [code("edited.py:true"), code(own("true"), own("one_spec")), code(own("true"), own("five_noises"))]
    assert len({problem.code, replace(problem, package="a later release").code, *others}) == 5
    assert code(f"{shutil.copy(SUBJECTS, tmp_path / 'moved.py')}:true") == problem.code


def test_so_does_an_edit_to_a_neighbour_that_the_claims_file_imports(tmp_path):
    def code_with(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        return problems_named(["mine.py"], None, 0, 64)["mine.py"].code

    first = code_with("mine.py", "from hunt_subjects import true\ndef later():\n    import near")
    edits = [("near.py", "from far.away import limit"), ("far/away.py", "limit = 1"), ("far/away.py", "limit = (")]
    codes = [first, *(code_with(*edit) for edit in edits)]
    assert len(set(codes)) == 4
    assert code_with("unrelated.py", "limit = 3") == codes[-1]


def test_so_does_an_edit_to_the_module_that_states_a_built_in_claim(tmp_path, monkeypatch):
    before = problems_named(["crossover"], None, 0, 64)["crossover"].code
    (edited := tmp_path / "edited.py").write_text(inspect.getsource(test_no_crossover).replace(" & lossy", ""), "utf-8")
    monkeypatch.setattr(test_no_crossover, "__file__", str(edited))
    assert problems_named(["crossover"], None, 0, 64)["crossover"].code != before


def test_only_whole_top_level_packages_are_left_out_of_the_digest(tmp_path):
    judging = {tmp_path / name for name in ("gates.py", "readers/ideal/reader.py", "checks/recorded/voids.py")}
    for file in (*judging, tmp_path / "recorded/table.py", tmp_path / "recorded/files/delimited.py"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    assert set(judging_sources(tmp_path)) == judging


def test_a_worker_of_another_version_judges_nothing():
    request = Request(
        cloudpickle.dumps(SearchProblem(subjects.true, 0, 64, package="a later release")), Screening(0, (), 1), 60
    )
    with closing(Sandboxes()) as sandboxes, pytest.raises(InvalidInput, match="another version of shadowlaw"):
        sandboxes.run(request)


def test_a_candidate_that_cannot_be_confirmed_is_not_green_and_each_run_tries_it_once(tmp_path, capsys):
    for run in (0, 1):
        assert hunt(own("unconfirmable"), "--examples", 20, "--seed", 3, "--jobs", 1, "--out", "h") == 2
        claim = report_of(tmp_path / "h")["claims"]["unconfirmable"]
        assert (claim["standing"], claim["in_scope"], claim["hunt"]["unsettled"]) == ("incomplete", 20, 20)
        assert sum(row["stage"] == "recheck" for row in logged(tmp_path / "h")) == 20 * run
        assert "tries them again" in capsys.readouterr().out


@pytest.mark.slow
def test_a_longer_timeout_wins_back_a_counterexample_whose_confirmation_hung(tmp_path):
    command = (own("sluggish"), "--strategy", own("one_spec"), "--examples", 1, "--jobs", 1, "--out", "h")
    assert hunt(*command, "--timeout", 0.1) == 2
    assert [row["outcome"] for row in logged(tmp_path / "h") if row["stage"] == "confirm"] == ["hung"]
    assert hunt(*command) == 1
    claim = report_of(tmp_path / "h")["claims"]["sluggish"]
    assert (claim["standing"], claim["hunt"]["unsettled"], len(finds(tmp_path / "h"))) == ("refuted", 0, 1)


def test_screening_stops_when_too_many_confirmations_gave_no_answer():
    state = ClaimState(None)
    for k in range(1, MOST_UNRESOLVED + 1):
        state.inherit(LogRow(claim="c", episode=0, step=0, stage="confirm", spec=Spec(continuous=subjects.phase, k=k)))
    assert state.next_job() is None


def test_the_same_command_twice_at_once_gets_two_folders(tmp_path):
    with open_unfinished(tmp_path / "a") as first, open_unfinished(tmp_path / "a") as second:
        assert (first.path.name, second.path.name) == ("a-1", "a-2")
    with open_unfinished(tmp_path / "a") as again:
        assert again.path == first.path


@pytest.mark.parametrize("name", ['it\'s "a" <b> $HOME; 影 ظل', "-dash", "two\nlines"])
def test_the_printed_commands_work_whatever_the_folder_is_called(finished, tmp_path, capfd, name):
    shutil.copytree(finished, tmp_path / name)
    assert hunt(*BOTH, f"--out={name}") == 1
    command = capfd.readouterr().out.partition("bank:   ")[2].partition("\n\n")[0]
    assert main(shlex.split(command)[1:]) == 0
    assert Ledger.find(tmp_path).standing("two-ways") == "refuted"
