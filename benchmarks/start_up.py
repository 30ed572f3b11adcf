"""What the command costs to start, and what the plugin costs a project that has no law tests."""

import tempfile
from pathlib import Path

from benchmarks.goals import at_most
from benchmarks.measuring import PYTEST, SHADOWLAW, measure

REPEATS = 15


def main():
    with tempfile.TemporaryDirectory() as project:
        Path(project, "test_other.py").write_text("def test_it():\n    assert 1 + 1 == 2\n")
        commands = {
            "help": [*SHADOWLAW, "--help"],
            "with": PYTEST,
            "without": [*PYTEST, "-p", "no:falsifiers.harness.plugin"],
        }
        # Interleaved, and the best of each, since the difference is smaller than the machine's noise.
        runs = [
            {name: measure(command, cwd=project).seconds for name, command in commands.items()} for _ in range(REPEATS)
        ]
    best = {name: min(run[name] for run in runs) for name in commands}
    added = 1000 * (best["with"] - best["without"])
    print(f"shadowlaw --help: {best['help']:.3f} s {at_most(best['help'], 0.3, ' s')}")
    print(
        f"an unrelated pytest run: {best['without']:.3f} s; the plugin adds {added:.0f} ms {at_most(added, 30, ' ms')}"
    )


if __name__ == "__main__":
    main()
