"""A user's install: in a new environment and an empty folder, with nothing written into site-packages."""

import json
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from manual import ROOT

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


def contents(folder):
    files = (path for package in SHIPPED for path in (folder / package).rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(folder) for path in files}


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
    venv.create(environment, with_pip=True)
    tools = environment / ("Scripts" if sys.platform == "win32" else "bin")
    run(tools / "pip", "install", "-q", "--no-compile", "-c", ROOT / "constraints.txt", package(source), cwd=work)
    site = Path(run(tools / "python", "-c", "import law_core; print(law_core.__file__)", cwd=work).strip()).parents[1]
    assert environment in site.parents
    assert contents(site) == contents(source)
    before = set(site.iterdir())

    selection = "S2hp-frozen or (slate_is_sound and S2hp) or lossy-resists"
    run(tools / "pytest", "-n2", "--pyargs", "falsifiers", "-k", selection, "--law-json=gate.json", cwd=work)
    gate = json.loads((work / "gate.json").read_text("utf-8"))
    assert gate["substrates"]["S2hp"]["verdicts"]["frozen"] == "gates_hold"
    assert gate["claims"]["lossy-resists"]["standing"] == "refuted"
    assert "law_falsified_continuous_survives" in run(
        tools / "shadowlaw", "check", "S1", "--reader=ideal", "--html=s1.html", cwd=work
    )
    run(tools / "shadowlaw", "hunt", "visible-continuous-survives", "--examples=64", "--seed=1", cwd=work)
    assert (contents(site), set(site.iterdir())) == (contents(source), before)
