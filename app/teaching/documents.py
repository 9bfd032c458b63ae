"""Documents to hand out, as one file of HTML or of LaTeX."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from importlib.resources import files
from string import Template
from typing import NamedTuple

from retrograph.render.formats.layout import inline_svg, run_graphviz
from retrograph.render.formats.tikz import noting_lacks, tex_text, tikz_pictures

LATEX = r"""\documentclass[a4paper,11pt]{article}
\usepackage[margin=20mm]{geometry}
\usepackage{tikz}
\setlength{\parindent}{0pt}
\raggedbottom
\begin{document}
%s
\end{document}
"""
SIZE = re.compile(r'<svg width="(\d+)pt".*?transform="scale\(([\d.]+)', re.DOTALL)


class Field(NamedTuple):
    """Something to answer in words."""

    prompt: str
    answer: str
    width: int  # of the line to write on, in millimetres


class Question(NamedTuple):
    wording: str
    conventions: str
    figures: Sequence[str]  # the parts of one, as DOT until the document has drawn them
    fields: Sequence[Field]


class Paper(NamedTuple):
    student: str  # or "", for a line to write a name on
    questions: Sequence[Question]


class Html:
    whole_text = re.compile(r"(?<=>)\w+(?=</text>)")

    def pictures(self, sources: Sequence[str]) -> list[str]:
        return list(map(html_figure, run_graphviz(sources, "svg")))

    def text(self, text: str) -> str:
        return escape(text)

    def sheet(self, title: str, papers: Sequence[Paper], is_key: bool) -> str:
        parts = []
        for student, questions in papers:
            name = "" if is_key else self._fields([Field("Name", student, 90)], bool(student))
            parts.append(f"<article><h1>{escape(title)}</h1>{name}")
            for number, question in enumerate(questions, 1):
                parts += [
                    f"<section><p><b>Question {number}.</b> {escape(question.wording)}</p>",
                    f'<p class="small">{escape(question.conventions)}</p>',
                    *question.figures,
                    f"{self._fields(question.fields, is_key)}</section>",
                ]
            parts.append("</article>")
        return html_document(title, "\n".join(parts))

    def answers(self, title: str, papers: Sequence[Paper]) -> str:
        parts = [f"<h1>{escape(title)}</h1>"]
        for student, questions in papers:
            lines = (f"<li>{self._fields(one.fields, True)}</li>" for one in questions)
            parts += [
                f'<section class="key"><h2>{escape(student)}</h2><ol>',
                *lines,
                "</ol></section>",
            ]
        return html_document(title, "\n".join(parts))

    def _fields(self, fields: Sequence[Field], filled: bool) -> str:
        def field(one: Field) -> str:
            line = f'<span style="width:{one.width}mm"></span>'
            answer = f"<b>{escape(one.answer)}</b>" if filled else line
            return f'<span class="answer">{escape(one.prompt)}: {answer}</span>'

        return f"<p>{' '.join(map(field, fields))}</p>"


class Latex:
    whole_text = re.compile(r"(?<=[{ ])\w+(?=\};\n)")

    def pictures(self, sources: Sequence[str]) -> list[str]:
        return tikz_pictures(sources)

    def text(self, text: str) -> str:
        return tex_text(text)

    def sheet(self, title: str, papers: Sequence[Paper], is_key: bool) -> str:
        parts = []
        for student, questions in papers:
            parts += [r"\clearpage\setcounter{page}{1}", self._title(title)]
            if not is_key:
                parts.append(
                    rf"\medskip {self._fields([Field('Name', student, 90)], bool(student))}\par"
                )
            for number, question in enumerate(questions, 1):
                figures = (f"{{\\centering{one}\\par}}\\medskip" for one in question.figures)
                parts += [
                    r"\vspace{5mm}\begin{minipage}[t]{\linewidth}",  # which is kept on one page
                    rf"\textbf{{Question {number}.}} {tex_text(question.wording)}\par\smallskip",
                    rf"{{\footnotesize {tex_text(question.conventions)}\par}}\medskip",
                    "\\end{minipage}\\par\\begin{minipage}[t]{\\linewidth}\n".join(figures),
                    r"\raggedright\setlength{\baselineskip}{18pt}",
                    self._fields(question.fields, is_key),
                    r"\end{minipage}\par",
                ]
        return noting_lacks(LATEX % "\n".join(parts))

    def answers(self, title: str, papers: Sequence[Paper]) -> str:
        parts = [self._title(title), r"\raggedright"]
        for student, questions in papers:
            parts.append(rf"\medskip\textbf{{{tex_text(student)}}}\par\nopagebreak")
            parts += [
                rf"\hangindent=2em\makebox[2em][l]{{{number}.}}{self._fields(one.fields, True)}\par"
                for number, one in enumerate(questions, 1)
            ]
        return noting_lacks(LATEX % "\n".join(parts))

    def _title(self, title: str) -> str:
        return rf"{{\Large\bfseries {tex_text(title)}\par}}\medskip"

    def _fields(self, fields: Sequence[Field], filled: bool) -> str:
        def field(one: Field) -> str:
            line = rf"\rule[-2pt]{{{one.width}mm}}{{.4pt}}"
            answer = rf"\textbf{{{tex_text(one.answer)}}}" if filled else line
            return rf"{tex_text(one.prompt)}:~{answer}\quad"

        return "\n".join(map(field, fields))


FORMATS: dict[str, Html | Latex] = {".tex": Latex(), ".html": Html()}


def drawn(questions: Sequence[Question], document: Html | Latex) -> list[Question]:
    pictures = iter(document.pictures([one for question in questions for one in question.figures]))
    return [one._replace(figures=[next(pictures) for _ in one.figures]) for one in questions]


def filled_in(picture: str, texts: Mapping[str, str], document: Html | Latex) -> str:
    """Return a picture with other texts in place of some that are single words."""
    return document.whole_text.sub(
        lambda word: document.text(texts[word[0]]) if word[0] in texts else word[0], picture
    )


def html_document(title: str, body: str) -> str:
    frame = files(__package__).joinpath("document.html").read_text(encoding="utf-8")
    return Template(frame).substitute(title=escape(title), body=body)


def html_figure(svg: bytes) -> str:
    """Return a picture without the ids that it would share with the document's others.

    It says how wide it is when its smallest text is 10 px, so that a phone need not shrink it.
    """
    element = re.sub(r' (id|font-family)="[^"]*"', "", inline_svg(svg))
    size = SIZE.match(element)
    assert size
    width = round(int(size[1]) / float(size[2]))
    return f'<figure style="--width:{width}px" tabindex="0">{element}</figure>'
