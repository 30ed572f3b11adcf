"""Reading the manual's fenced blocks, and running them as a user would."""

import os
import re
import subprocess
import sys
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]


def text(page):
    return (ROOT / page).read_text("utf-8")


def all_blocks(page):
    return [token.content for token in MarkdownIt().parse(text(page)) if token.type == "fence"]


def block(page, containing):
    """The page's one block with this text in it.

    Call it as `manual.block` with two literal strings: that is how test_manual.py knows which blocks are tested.
    """
    found = [content for content in all_blocks(page) if containing in content]
    assert len(found) == 1, f"{len(found)} blocks of {page} contain {containing!r}"
    return found[0]


def environment(**variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {**os.environ, "PATH": path, "PYTEST_ADDOPTS": "", "PYTEST_XDIST_AUTO_NUM_WORKERS": "2", **variables}


def shell(script, folder, **variables):
    return subprocess.run(
        ["sh", "-ec", script], cwd=folder, env=environment(**variables), capture_output=True, encoding="utf-8"
    )


def run(commands, folder, more=None):
    """Run every line, and return what each printed. Each must exit with 0, or as its comment `# exits N` says.

    `more` maps a part of a line to options for its end, which may shorten a budget or a grid.
    """
    printed = []
    for line in commands.splitlines():
        command, _, comment = line.partition("  # ")
        done = shell(" ".join([command, *(options for part, options in (more or {}).items() if part in line)]), folder)
        code = re.match(r"exits (\d+)", comment)
        assert done.returncode == (int(code[1]) if code else 0), f"{line}\n{done.stdout}{done.stderr}"
        printed.append(done.stdout)
    return printed
