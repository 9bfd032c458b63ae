"""Writes the tutorial and an example of each kind of output: python examples/gallery.py outputs"""

import io
import re
import shlex
import sys
from contextlib import chdir, redirect_stdout
from pathlib import Path

from retrograph.cli import main

TREE = "'[[3,12,8],[2,4,6],[14,5,2]]'"
POSTER = "solve tictactoe --symmetry --strategy --side"
GALLERY = {
    "tutorial.html": "tutorial -o .",
    "slide.svg": "solve line --fit slide -o slide.svg",
    "strategy.svg": "solve hexapawn --strategy --fit slide -o strategy.svg",
    "grid.svg": "solve nim piles=5,7 --grid -o grid.svg",
    "wythoff.svg": "grundy wythoff --grid -o wythoff.svg",
    "kayles.svg": "grundy octal code=0.77 heap=200 --plot kayles.svg",
    "piglet.svg": "solve pig goal=2 sides=2 --direction down -o piglet.svg",
    "fair-pig.svg": "sweep pig goal=20 head_start=0,4,8,10,12,16 --plot fair-pig.svg",
    "poster-x.svg": f"{POSTER} X --title 'Tic-tac-toe: how X never loses' -o poster-x.svg",
    "poster-o.svg": f"{POSTER} O --title 'Tic-tac-toe: how O never loses' -o poster-o.svg",
    "pruned.svg": f"search {TREE} -o pruned.svg",
    "pruned.tex": f"search {TREE} --theme print -o pruned.tex",
    "pruned.html": f"search {TREE} --names -o pruned.html",
    "pointed.svg": "search '[[3,12,8],[2,4,6]]' --names --highlight C "
    "--annotate 'G=2 is under 3' -o pointed.svg",
    "cases.svg": "search '[[5,8],[?x,9],[4,7]]' --names -o cases.svg",
    "table.svg": "search nim piles=1,1,2 --table --order best -o table.svg",
    "pong-hau-ki.html": "solve pong-hau-ki --symmetry -o pong-hau-ki.html",
    "hexapawn-best.svg": "solve hexapawn --symmetry --best --theme dark -o hexapawn-best.svg",
    "frames": "solve line --frames frames",
    "deck.tex": "search '[[3,12],[2,4]]' --names --deck deck.tex",
    "exercises": "exercise --count 1 --cuts 2..4 --seed 1 -o exercises",
    "sheet.html": "exercise --count 2 --cuts 2..4 --seed 1 --sheet sheet.html",
    "exam.html": "exercise --students class.csv --kind tree --kind unknown --count 2 "
    "--sheet exam.html",
    "question.svg": "search tictactoe --depth 2 --symmetry --algorithm minimax --blank "
    "--hide boards,values --fit page -o question.svg",
    "morris.svg": "solve three-mens-morris --symmetry --depth 1 -o morris.svg",
    "puzzles.svg": "puzzles tictactoe --symmetry --win-in 5 --count 8 -o puzzles.svg",
    "report.svg": "analyze dodgem -o report.svg",
    "kalah.svg": "sweep kalah holes=1..3 seeds=1..4 --plot kalah.svg",
    "margins.svg": "sweep kalah holes=3 seeds=1..4 --plot margins.svg --show value,random",
    "line.csv": "solve line -o line.csv",
}


def manual_figures():
    """Yield the command of each picture that the manual shows from the folder manual/."""
    for page in sorted(Path(__file__).parents[1].glob("docs/**/*.md")):
        text = page.read_text(encoding="utf-8")
        for name in re.findall(r"outputs/manual/([\w.-]+)", text):
            yield re.search(rf"^\$ retrograph (.* -o {re.escape(name)})", text, re.M)[1]


def run(command, folder):
    folder.mkdir(exist_ok=True)
    with chdir(folder), redirect_stdout(io.StringIO()):
        try:
            main(shlex.split(command))
        except SystemExit as ending:
            if ending.code:
                raise


def write_gallery(folder):
    folder.mkdir(exist_ok=True)
    (folder / "class.csv").write_text("name\nStudent 1\nStudent 2\n", encoding="utf-8")
    for command in GALLERY.values():
        run(command, folder)
    for command in manual_figures():
        run(command, folder / "manual")
    rows = [f"| [{name}]({name}) | `retrograph {command}` |\n" for name, command in GALLERY.items()]
    head = "# Gallery\n\n`python examples/gallery.py outputs` writes this folder.\n"
    head += "The pictures in manual/ are from the commands beside them in the manual.\n\n"
    table = "| output | command |\n|---|---|\n" + "".join(rows)
    (folder / "README.md").write_text(head + table, encoding="utf-8")


if __name__ == "__main__":
    write_gallery(Path(sys.argv[1]))
