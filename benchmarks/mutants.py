"""Run mutmut over the gates, the verdict tree and the claims, and report the share of mutants killed."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from benchmarks.scratch import copy_of_tree

SETTINGS = """
[tool.mutmut]
source_paths = ["law_core"]
only_mutate = ["law_core/gates.py", "law_core/findings.py", "law_core/verdicts.py", "law_core/claims/*"]
also_copy = ["conftest.py", "falsifiers", "adversarial_substrates"]
pytest_add_cli_args_test_selection = [
    "tests/law_core/test_gates.py", "tests/law_core/test_verdict_tree.py", "tests/law_core/claims/test_claims.py"
]
"""
MUTMUT = Path(sys.executable).with_name("mutmut")


def undecorated(source):
    """mutmut passes over decorated functions, so the words are wrapped after their definitions."""
    names = re.findall(r"@Predicate\ndef (\w+)", source)
    return source.replace("@Predicate\n", "") + "".join(f"{name} = Predicate({name})\n" for name in names)


def main():
    with copy_of_tree() as tree:
        with (tree / "pyproject.toml").open("a", encoding="utf-8") as project:
            project.write(SETTINGS)

        for module in tree.glob("law_core/claims/*words.py"):
            module.write_text(undecorated(module.read_text("utf-8")), "utf-8")

        def mutmut(*arguments):
            return subprocess.run([MUTMUT, *arguments], cwd=tree, check=True, stdout=subprocess.PIPE, text=True).stdout

        mutmut("run")
        fates = dict(
            line.strip().split(": ") for line in mutmut("results", "--all", "true").splitlines() if ": " in line
        )
        for mutant, fate in fates.items():
            if fate != "killed":
                print(f"{fate}: {mutant}", mutmut("show", mutant) if "--show" in sys.argv else "")
    tally = Counter(fates.values())
    print(f"killed {tally['killed']} of {tally.total()} mutants ({tally['killed'] / tally.total():.1%}): {dict(tally)}")


if __name__ == "__main__":
    main()
