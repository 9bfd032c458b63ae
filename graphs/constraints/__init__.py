"""Making constraints binary."""
