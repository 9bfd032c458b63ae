"""A solution over HTTP. It needs the extra named serve."""
