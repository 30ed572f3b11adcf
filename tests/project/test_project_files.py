"""The version, and the files that tell tools how to check the project."""

import tomllib

import pytest
import yaml

from falsifiers.harness.cli import main
from tests.support import manual


def test_the_command_gives_the_packages_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert (
        capsys.readouterr().out == f"shadowlaw {tomllib.loads(manual.text('pyproject.toml'))['project']['version']}\n"
    )


def test_the_hooks_run_the_tools_that_ci_runs():
    [repository] = yaml.safe_load(manual.text(".pre-commit-config.yaml"))["repos"]
    in_ci = [
        line.removeprefix(".venv/bin/") for line in manual.text(".ci/run").splitlines() if line.startswith(".venv")
    ]
    hooks = [hook["entry"].split()[0] for hook in repository["hooks"]]
    assert hooks == [line.split()[0] for line in in_ci if not line.startswith("pip")]
