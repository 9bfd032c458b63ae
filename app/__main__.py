"""`python -m retrograph`, the same as the `retrograph` command."""

from retrograph.cli import run

if __name__ == "__main__":
    run()
