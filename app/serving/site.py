"""The pages and the answers of one solution."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from retrograph.graphs.errors import (
    InputError,
    RetrographError,
    RulesError,
    UnknownStateError,
    brief,
    no_such_label,
)
from retrograph.graphs.game import Move, State, overrides
from retrograph.graphs.locate import line_named, locate, spelt_by
from retrograph.graphs.seeking import MOST_SCANNED, labelled
from retrograph.graphs.support.notes import note
from retrograph.graphs.support.types import Fields
from retrograph.render.drawing import view_of
from retrograph.render.limits import PAGE_NODES
from retrograph.render.pages.solution import position_data, served_page, solution_page
from retrograph.render.style import Style
from retrograph.solver.position import labelling_of
from retrograph.solver.solution import Solution

Line = list[tuple[Move, State]]
Answer = Callable[[str | None, State, Line], Fields]
SCANNED_EACH_TIME = 5_000  # states, past which their labels are gone through only once


class QuestionError(Exception):
    """A question that names no position. Its cause says why."""


def json_reply(data: Fields, status: int = 200) -> Response:
    return Response(json.dumps(data, allow_nan=False), status, media_type="application/json")


class Site:
    def __init__(self, solution: Solution, style: Style) -> None:
        self.solution, self.rules, self.view = (
            solution,
            labelling_of(solution).rules,
            view_of(solution),
        )
        # Rules may work on a board of their own, and each further thread would hoard memory.
        self._thread = ThreadPoolExecutor(1)
        is_small = len(solution) <= PAGE_NODES  # so that the page has the graph too
        self.page = (solution_page if is_small else served_page)(self.view, style)

    def application(self) -> Starlette:
        routes = [
            Route("/", lambda request: HTMLResponse(self.page.encode(errors="replace"))),
            Route("/position", self._endpoint(self._summary)),
            Route("/view", self._endpoint(self._view)),
        ]
        return Starlette(routes=routes, exception_handlers={HTTPException: _no_such_thing})

    def _summary(self, at: str | None, state: State, line: Line) -> Fields:
        return self.solution.summary(line[-1][1] if line else state) | {
            "engine": self.solution.engine
        }

    def _view(self, at: str | None, state: State, line: Line) -> Fields:
        return position_data(self.view, at, state, line)

    def _endpoint(self, answer: Answer) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            return await asyncio.wrap_future(self._thread.submit(self._reply, answer, request))

        return endpoint

    def _reply(self, answer: Answer, request: Request) -> Response:
        try:
            return json_reply(answer(*self._asked(request)))
        except QuestionError as error:
            is_unknown = isinstance(error.__cause__, UnknownStateError)
            return json_reply({"error": str(error)}, 404 if is_unknown else 400)
        except RetrographError as error:  # whose words may have a path of this machine
            note(f"A question could not be answered: {error}")
            return json_reply({"error": "That failed. The server's log says why."}, 500)

    def _asked(self, request: Request) -> tuple[str | None, State, Line]:
        query = request.query_params
        if unknown := sorted(query.keys() - {"at", "after"}):
            raise QuestionError(f"There is no parameter {brief(unknown[0], 40)}. Use at or after.")
        if len(query.getlist("at")) > 1:
            raise QuestionError("at is given twice. Name one state.")
        at = query.get("at")
        try:
            state = self.rules.start if at is None else self._labelled(at)
        except RulesError:  # `parse` owes nothing to what is no label
            error = no_such_label(at or "", self.solution.label)
            raise QuestionError(str(error)) from error
        except InputError as error:
            raise QuestionError(str(error)) from error
        if state not in self.solution:
            unreached = UnknownStateError(
                f"The game never reaches {brief(at)}. Name a state that it does."
            )
            raise QuestionError(str(unreached)) from unreached
        try:
            return at, state, line_named(self.rules, state, " ".join(query.getlist("after")))
        except InputError as error:
            raise QuestionError(str(error)) from error

    def _labelled(self, label: str) -> State:
        """No question may take a pass over a large solution."""
        game, solution, rules = self.solution.game, self.solution, self.rules
        if overrides(game, "parse"):
            return locate(game, label)
        if len(solution) <= SCANNED_EACH_TIME:
            return locate(game, label, known=solution)
        spelt = [state for state in spelt_by(rules, label.strip()) if state in solution]
        if (state := labelled(label, spelt, game, rules.label)) is not None:
            return state
        if len(solution) > MOST_SCANNED:
            raise UnknownStateError(
                f"No state is found for {brief(label)}. Use after, or give the game a parse."
            )
        if (
            state := labelled(label, self._by_label.get(label.strip(), ()), game, rules.label)
        ) is None:
            raise no_such_label(label, solution.label)
        return state

    @cached_property
    def _by_label(self) -> dict[str, list[State]]:
        states: dict[str, list[State]] = {}
        for state in self.solution:
            states.setdefault(self.rules.label(state).strip(), []).append(state)
        return states


def _no_such_thing(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    words = f"{error.detail}. This server only answers GET / and GET /position."
    reply = json_reply({"error": words}, error.status_code)
    reply.headers.update(error.headers or {})
    return reply
