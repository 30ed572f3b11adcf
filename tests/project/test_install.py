"""A user's install: in a new environment and an empty folder, with nothing written into site-packages."""

import shutil
import subprocess
import sys
import venv
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.manual import ROOT
from tests.support.own_substrates import SLICE, report_in

pytestmark = pytest.mark.slow

SHIPPED = ("law_core", "adversarial_substrates", "falsifiers")


def run(*command, cwd):
    done = subprocess.run([str(part) for part in command], cwd=cwd, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def from_git(source):
    run("git", "init", "-q", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Test", cwd=source)
    return f"git+{source.as_uri()}"


def from_wheel(source):
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", ".", cwd=source)
    return next(source.glob("*.whl"))


def files(folder):
    """When each was last written. Python's own bytecode does not count."""
    found = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder): path.stat().st_mtime_ns for path in found}


def test_the_checkout_is_what_is_tested_where_a_copy_is_installed(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create(tmp_path, with_pip=False)
    python = tmp_path / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    site = Path(run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))", cwd=tmp_path).strip())
    # The dependencies are borrowed from this environment.
    (site / "borrowed.pth").write_text(str(Path(pytest.__file__).parents[1]))
    run(sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-deps", "-I", ROOT, cwd=tmp_path)
    assert (site / "falsifiers" / "test_controls.py").is_file()
    # -P keeps the current folder off the import path, as the `pytest` command does.
    shown = run(python, "-Pm", "pytest", "-n2", "-pno:cacheprovider", "falsifiers", "-k", "halo-no-u", cwd=ROOT)
    assert "1 passed" in shown


@pytest.mark.parametrize("package", [from_wheel, from_git])
def test_an_install_works_from_an_empty_folder(package, tmp_path, monkeypatch):
    source, environment, work = (tmp_path / name for name in ("source", "environment", "work"))
    for name in SHIPPED:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    work.mkdir()
    monkeypatch.delenv("SHADOWLAW_HOME")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("PYTEST_XDIST_AUTO_NUM_WORKERS", "2")
    venv.create(environment, with_pip=True)
    tools = environment / ("Scripts" if sys.platform == "win32" else "bin")
    run(tools / "pip", "install", "-q", "--no-compile", "-c", ROOT / "constraints.txt", package(source), cwd=work)
    site = Path(run(tools / "python", "-c", "import law_core; print(law_core.__file__)", cwd=work).strip()).parents[1]
    assert environment in site.parents
    for name in SHIPPED:
        assert set(files(site / name)) == set(files(source / name)) >= {Path("py.typed")}
    before = files(site)

    options = ["-n", "auto", "--pyargs", "falsifiers", "-k", SLICE, "--law-json=report.json", "--junit-xml=tests.xml"]
    run(tools / "pytest", *options, cwd=work)
    modules = {test.get("classname").split(".")[-1] for test in ElementTree.parse(work / "tests.xml").iter("testcase")}
    assert modules == {path.stem for path in ROOT.glob("falsifiers/test_*.py")}
    gate = report_in(work)
    assert gate["substrates"]["S2hh"]["verdicts"] == {"frozen": "gates_hold", "ideal": "gates_hold"}
    assert gate["claims"]["lossy-resists"]["standing"] == "refuted"

    shadowlaw = tools / "shadowlaw"
    run(shadowlaw, "check", "S1", "--lambdas=0,2", "--n=200", "--json=report.json", "--html=s1.html", cwd=work)
    verdicts = report_in(work)["substrates"]["S1"]["verdicts"]
    assert verdicts == {"frozen": "gates_hold", "ideal": "law_falsified_continuous_survives"}

    run(shadowlaw, "hunt", "legible-continuous-survives", "--examples=64", "--seed=1", "--json=report.json", cwd=work)
    assert report_in(work)["claims"]["legible-continuous-survives"]["standing"] == "stands"

    run(shadowlaw, "bank", gate["claims"]["lossy-resists"]["counterexamples"][-1], cwd=work)
    assert (work / "law-ledger.json").is_file()
    assert files(site) == before
