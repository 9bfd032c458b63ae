"""Solving in a work folder: whose work is there, and whether it is finished."""

import math
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import filelock

from ...graphs.compilers.interface import DisagreementError, Engine
from ...graphs.errors import CompileError, InputError, RulesError, brief, option
from ...graphs.expansion.spot_checks import spot_checks
from ...graphs.faults import require_values
from ...graphs.game import Game, overrides
from ...graphs.identity.fingerprint import Fingerprint
from ...graphs.kernels.workers import numba_obstacle
from ...graphs.keys.layout import why_unfit
from ...graphs.rules import Rules
from ...graphs.support.notes import note, note_once
from ...graphs.support.output import PathLike, as_path, make_folder
from ...graphs.traits import traits_of
from ..saved.file import SavedFile
from ..saved.origins import describe
from ..saved.reading import REMEDY
from .earlier import adopted, identity_of, note_unfinished, took_outside_input
from .examiner import INTEGERS, TierExaminer, no_chance
from .folder import ATTEMPT, SOLUTION, Facts, Folder, set_aside, sound_header
from .forward import over_limit
from .ledger import Ledger
from .planning import Planner
from .reading import TieredLabelling
from .tasks import Executor, TaskRunner, ThreadExecutor

LOCK = "retrograph.lock"


def solve_in_tiers(
    game: Game,
    work_dir: PathLike,
    executor: Executor,
    symmetry: bool,
    engine: Engine,
    limit: int | None,
) -> TieredLabelling:
    rules = Rules(game, symmetry, tiered=True)
    _require_fit(rules)
    fingerprint = None if traits_of(game).is_data else Fingerprint(game)
    header = {"game": describe(game, fingerprint), "symmetry": rules.symmetry, "tiered": True}
    header["work"] = identity = identity_of(header)
    title = re.sub(r"[^A-Za-z0-9_]", "", type(game).__name__)[:40] or "game"
    if work_dir == "":
        raise InputError(f"{option('work_dir')} is empty. Name a folder.")
    with _locked(top := make_folder(os.path.expanduser(as_path(work_dir))).resolve()):
        path = top / f"{title}-{identity}"
        if not identity or took_outside_input(path):
            path = top / f"{title}-{os.urandom(8).hex()}"
        if not path.exists():
            if fingerprint and (earlier := adopted(top, title, game, fingerprint, header)):
                return _within(limit, earlier)
            note_unfinished(top)
        finished = sound_header(file := make_folder(path) / SOLUTION)
        if not finished or finished.get("work") != identity:
            if finished:
                note(f"{file} is of other work. It is kept as {set_aside(file).name}.")
            _solve(rules, engine, fingerprint, path, executor, header, limit or math.inf)
        Folder(path, "").clear()
        # Workers on other machines may have had other input.
        is_sure = isinstance(executor, ThreadExecutor) or not took_outside_input(path)
        try:
            return _within(limit, TieredLabelling(SavedFile(file), game, is_sure))
        except InputError as error:
            problem = str(error).removesuffix(REMEDY)
            remedy = "Delete that folder" if is_sure else "Give the workers the same data as here"
            raise InputError(f"{problem}{remedy}, and solve again.") from error


def _within(limit: int | None, labelling: TieredLabelling) -> TieredLabelling:
    if limit and len(labelling) > limit:
        raise over_limit(limit, len(labelling), labelling.file.container.header()["shards"][-1][0])
    return labelling


def _solve(
    rules: Rules,
    engine: Engine,
    fingerprint: Fingerprint | None,
    path: Path,
    executor: Executor,
    header: Facts,
    limit: float,
) -> None:
    def attempt(examiner: TierExaminer, stamp: str | None) -> Callable[[], None]:
        """Go on with the work that has this stamp, or begin anew. Return what writes the answer."""
        folder = Folder(path, stamp or os.urandom(8).hex(), os.urandom(8).hex())
        facts = {"work": header["work"], "run": folder.run}

        def agree(layout: str) -> None:
            folder.require_ours()
            folder.write(ATTEMPT, facts | {"layout": layout})

        if not stamp:
            folder.clear()
        runner = TaskRunner(rules, engine, fingerprint, examiner)
        runner.declare_doubt(folder)
        folder.write(ATTEMPT, facts | {"layout": examiner.layout()})
        executor.prepare(runner, folder)
        planner = Planner(Ledger(folder, executor, examiner.layout(), agree), rules, limit)
        planner.find_all()
        ran = examiner.engine if isinstance(executor, ThreadExecutor) else None
        found = {"counts": planner.label_all()._asdict(), "engine": ran}
        return partial(_finish, folder, planner, header | found)

    if fingerprint and (doubt := fingerprint.doubt):
        note(f"The rules {doubt}, so a change would go unseen. A stopped run will begin again.")
    earlier = sound_header(path / ATTEMPT) or {}
    earlier = earlier if earlier.get("work") == header["work"] else {}
    with _about_the_disk(), spot_checks(rules):
        examiner = TierExaminer(rules, engine, earlier.get("layout"))
        try:
            finish = attempt(examiner, earlier.get("stamp"))
        except CompileError as error:
            if examiner.layout() != INTEGERS or isinstance(error, DisagreementError):
                raise
            note("Some states are not 64-bit integers, as the start is, so the work begins again.")
            finish = attempt(TierExaminer(rules, engine, None, may_pack=False), None)
    finish()


def _finish(folder: Folder, planner: Planner, facts: Facts) -> None:
    layout = planner.ledger.layout
    facts |= {"keys": "layout", "layout": layout} if layout else {"keys": "integer"}
    if took_outside_input(folder.path):
        facts |= {"game": facts["game"] | {"fingerprint": None}, "work": None}
    folder.require_ours()
    folder.write(SOLUTION, facts, planner.labelled_shards())


def _require_fit(rules: Rules) -> None:
    game, traits = rules.game, traits_of(rules.game)
    if traits.has_dice:  # other games are refused where chance is met
        raise no_chance()
    if not traits.has_keys:
        raise InputError(
            "The states of another library's game cannot be kept on disk. "
            f"Leave out {option('work_dir')}, or write the rules as an rg.Game."
        )
    if obstacle := numba_obstacle():
        raise CompileError(obstacle)
    if not callable(game.tier):
        raise RulesError(f"tier is {brief(game.tier)}. Make it a method: tier(self, state).")
    require_values(rules, rules.start)
    rules.tier(rules.start)
    if rules.symmetry and not (overrides(game, "canonical") or traits.reduced):
        note_once(f"{option('symmetry', True)} merges nothing, since the game has no canonical.")


@contextmanager
def _about_the_disk() -> Iterator[None]:
    """In memory, states without keys only keep the rules from compiling."""
    try:
        yield
    except CompileError as error:
        if (problem := why_unfit(error)) is None:
            raise
        raise CompileError(f"The states cannot be kept on disk: {problem}") from None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The lock ends with the process, however that ends."""
    lock = filelock.FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(
            f"Another run is using {folder}. Wait for it, or choose another {option('work_dir')}."
        ) from None
    except (OSError, NotImplementedError):  # there are no locks, and `Folder.require_ours` serves
        pass
    try:
        yield
    finally:
        lock.release()
