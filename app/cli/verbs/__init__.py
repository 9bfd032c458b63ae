"""Each verb is the function `command` in the module of its name."""
