"""Solutions kept in `.rgs` files. The format is described in docs/internals/formats.md."""

SUFFIX = ".rgs"
