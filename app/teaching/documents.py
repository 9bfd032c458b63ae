"""Documents to hand out, as one file of HTML or of LaTeX."""

import re
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from string import Template
from typing import NamedTuple

from retrograph.render.formats.layout import inline_svg, run_graphviz
from retrograph.render.formats.tikz import tex_text, tikz_pictures

SUFFIXES = ".tex", ".html"
LATEX = r"""\documentclass[a4paper,11pt]{article}
\usepackage[margin=20mm]{geometry}
\usepackage{tikz}
\setlength{\parindent}{0pt}
\raggedbottom
\begin{document}
{\Large\bfseries %s\par}\medskip
%s
\end{document}
"""


class Field(NamedTuple):
    """Something to answer in words."""

    prompt: str
    answer: str
    width: int  # of the line to write on, in millimetres


class Question(NamedTuple):
    wording: str
    conventions: str
    figure: str  # as DOT
    fields: Sequence[Field]


NAME = Field("Name", "", 90)


def sheet_text(suffix: str, title: str, questions: Sequence[Question], is_key: bool) -> str:
    return (_latex if suffix == ".tex" else _html)(title, questions, is_key)


def html_document(title: str, body: str) -> str:
    frame = files(__package__).joinpath("document.html").read_text(encoding="utf-8")
    return Template(frame).substitute(title=escape(title), body=body)


def html_figure(svg: bytes) -> str:
    """Return a picture without the ids that it would share with the document's others."""
    element = re.sub(r' id="[^"]*"', "", inline_svg(svg))
    return f"<figure>{element}</figure>"


def _html(title: str, questions: Sequence[Question], is_key: bool) -> str:
    def field(one: Field) -> str:
        line = f'<span style="width:{one.width}mm"></span>'
        filled = f"<b>{escape(one.answer)}</b>" if is_key else line
        return f'<span class="answer">{escape(one.prompt)}: {filled}</span>'

    parts = [f"<h1>{escape(title)}</h1>", "" if is_key else f"<p>{field(NAME)}</p>"]
    figures = run_graphviz([question.figure for question in questions], "svg")
    for number, (question, figure) in enumerate(zip(questions, figures, strict=True), 1):
        parts += [
            f"<section><p><b>Question {number}.</b> {escape(question.wording)}</p>",
            f'<p class="small">{escape(question.conventions)}</p>',
            html_figure(figure),
            f"<p>{' '.join(map(field, question.fields))}</p></section>",
        ]
    return html_document(title, "\n".join(parts))


def _latex(title: str, questions: Sequence[Question], is_key: bool) -> str:
    def field(one: Field) -> str:
        line = rf"\rule[-2pt]{{{one.width}mm}}{{.4pt}}"
        filled = rf"\textbf{{{tex_text(one.answer)}}}" if is_key else line
        return rf"{tex_text(one.prompt)}:~{filled}\quad"

    parts = [] if is_key else [rf"\medskip {field(NAME)}\par"]
    figures = tikz_pictures([question.figure for question in questions])
    for number, (question, figure) in enumerate(zip(questions, figures, strict=True), 1):
        parts += [
            r"\vspace{5mm}\begin{minipage}[t]{\linewidth}",  # which keeps a question on one page
            rf"\textbf{{Question {number}.}} {tex_text(question.wording)}\par\smallskip",
            rf"{{\footnotesize {tex_text(question.conventions)}\par}}\medskip",
            f"{{\\centering{figure}\\par}}\\medskip",
            r"\raggedright\setlength{\baselineskip}{18pt}",
            *map(field, question.fields),
            r"\end{minipage}\par",
        ]
    return LATEX % (tex_text(title), "\n".join(parts))
