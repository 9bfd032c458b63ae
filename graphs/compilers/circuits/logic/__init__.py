"""Gates, and the paths that states take through the rules."""
