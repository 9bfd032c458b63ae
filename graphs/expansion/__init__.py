"""From rules to a graph, by a breadth-first search that is interpreted or compiled."""
