"""The resident memory of a long hunt: its controller, and its workers together."""

import argparse
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.goals import at_most
from benchmarks.measuring import SHADOWLAW

PERIODS = 10


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", default="10")
    parser.add_argument("--jobs", default="2")
    args, samples = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder:
        command = [*SHADOWLAW, "hunt", "--minutes", args.minutes, "--jobs", args.jobs, "--seed", "1", "--out", folder]
        with (output := Path(folder, "output.txt")).open("w") as summary:
            hunt = psutil.Popen(command, stdout=summary, stderr=subprocess.DEVNULL)
        while hunt.poll() is None:
            with suppress(psutil.Error):
                if workers := [child.memory_info().rss for child in hunt.children()]:
                    samples.append((hunt.memory_info().rss / 2**20, sum(workers) / 2**20))
            time.sleep(0.5)
        print(output.read_text())
        if hunt.returncode not in (0, 1):
            raise SystemExit(f"the hunt exited with {hunt.returncode}")
        print(f"{len(Path(folder, 'judged.jsonl').read_bytes()) / 2**20:.1f} MB of log")
    print("tenth  controller MB  workers MB (median, peak)")
    for period in range(PERIODS):
        controller, workers = zip(*samples[period * len(samples) // PERIODS :][: len(samples) // PERIODS], strict=True)
        print(f"{period + 1:5}  {median(controller):13.0f}  {median(workers):10.0f} {max(workers):6.0f}")
    totals = [sum(sample) for sample in samples]
    growth = median(totals[-len(totals) // 4 :]) / median(totals[len(totals) // 4 : len(totals) // 2])
    print(f"the last quarter holds {growth:.2f} times as much as the second {at_most(growth, 1.1)}")


if __name__ == "__main__":
    main()
