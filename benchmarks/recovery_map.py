"""A map of three K by the paper's 12 λ on the three features of examples/ring.py, from a cold cache."""

from benchmarks.goals import at_most
from benchmarks.measuring import checked

GOAL_SECONDS = 30


def main():
    _, cost = checked("examples/ring.py", "--k", "16,64,256")
    print(f"3 × 12 cells  {cost}", at_most(cost.seconds, GOAL_SECONDS, " s"))


if __name__ == "__main__":
    main()
