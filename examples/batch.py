"""Which small boards of k-in-a-row does the first player win? Run it again to resume."""

import retrograph as rg

grid = {"width": range(2, 5), "height": [2, 3], "k": [2, 3]}
rows = rg.sweep("tictactoe", grid, symmetry=True, timeout=600, output="k-in-a-row.csv")
for row in rows:
    answer = row["error"] or f"{row['winner'] or 'nobody'} wins"
    print(f"{row['width']}×{row['height']}, {row['k']} in a row: {answer}")
