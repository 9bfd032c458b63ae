"""Solutions kept in `.rgs` files. The format is described in docs/saved-solutions.md."""

SUFFIX = ".rgs"
