"""Runs Retrograph or its tests from a fresh clone, setting up .venv on first use.

python run.py solve line -o line.svg    # any retrograph command
python run.py test                      # the tests; more arguments go to pytest
"""

import hashlib
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
SPREAD = "-n", "2", "--dist", "worksteal"
SOURCES = "app", "games", "graphs", "render", "solver"


def install(extras):
    """Install the project, unless that is done. The install links each file, so new ones count."""
    files = [path for folder in SOURCES for path in sorted((ROOT / folder).rglob("*.*"))]
    names = [str(path) for path in files if "__pycache__" not in path.parts]
    digest = hashlib.sha256(f"{names}{(ROOT / 'pyproject.toml').read_bytes()}".encode()).hexdigest()
    stamp = ENVIRONMENT / f"installed-{extras}"
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Setting up {ENVIRONMENT}. This takes a minute or two, once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    options = "--quiet", "--config-settings", "editable_mode=strict"
    command = [PYTHON, "-m", "pip", "install", *options, "--editable", f"{ROOT}[{extras}]"]
    if subprocess.call(command, stdout=sys.stderr):
        sys.exit(f"error: pip failed. Mend what it reports, or delete {ENVIRONMENT} and try again.")
    stamp.write_text(digest)


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("error: Retrograph needs Python 3.11 or newer.")
    if arguments[:1] == ["test"]:
        install("test")
        return subprocess.call([PYTHON, "-m", "pytest", "-q", *SPREAD, *arguments[1:]], cwd=ROOT)
    install("plot")
    return subprocess.call([PYTHON, "-P", "-m", "retrograph", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
