"""`python -m retrograph`, the same as the `retrograph` command."""

from retrograph.cli import main

if __name__ == "__main__":
    main()
