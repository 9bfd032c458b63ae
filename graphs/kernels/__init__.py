"""Running a plain function over flat arrays, interpreted or compiled, on threads."""
