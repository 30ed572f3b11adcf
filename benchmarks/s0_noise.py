"""The noise above which the paper's S0 resists. Its own is 0.3."""

from law_core.checks.study import Study
from law_core.gates import washed_out
from law_core.paper.synthetic import S0

NOISES = (0.3, 0.26, 0.24, 0.22, 0.2, 0.18, 0.15, 0.075, 0.0375)


def main():
    for noise in NOISES:
        reader = Study(S0).ideal.with_noise(noise)
        gate = washed_out(reader)
        print(f"noise {noise:<6g} {reader.bracket('cont', 2.0)}  resists: {gate.truth}; {gate.evidence}", flush=True)


if __name__ == "__main__":
    main()
