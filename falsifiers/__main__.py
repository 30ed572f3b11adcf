"""`python -m falsifiers` is the `shadowlaw` command."""

from falsifiers.harness.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
