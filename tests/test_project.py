"""The project's shape. `lint-imports` holds its layers."""

import ast
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]


def test_every_package_is_listed_for_the_wheel():
    found = {
        ".".join([name, *path.parent.relative_to(ROOT / folder).parts])
        for name, folder in SETUP["package-dir"].items()
        for path in (ROOT / folder).rglob("*.py")
    }
    assert sorted(found) == SETUP["packages"]


def test_editors_see_the_same_public_names_as_python():
    import retrograph as rg

    tree = ast.parse((ROOT / "app/__init__.py").read_text(encoding="utf-8"))
    imports = [node for node in tree.body[-1].body if isinstance(node, ast.ImportFrom)]
    homes = {alias.name: node.module for node in imports for alias in node.names}
    assert sorted(homes) == rg.__all__
    assert all(
        getattr(getattr(rg, name), "__module__", home) == home for name, home in homes.items()
    )
