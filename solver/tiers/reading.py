"""A labelling that was solved tier by tier, and is never asked to fit in memory."""

from ...graphs.errors import RulesError, VerificationError
from ...graphs.game import Game, State, overrides
from ...graphs.identity.fingerprint import Fingerprint
from ...graphs.support.output import PathLike
from ...graphs.traits import traits_of
from ..labels import Asked
from ..saved.file import SavedFile
from ..saved.origins import describe, is_same_game
from ..saved.reading import FileLabelling
from ..saved.shards import write_shards

CHECKED_IN_MEMORY = 5_000_000  # states
WORTH_COMPILING = 1000


class TieredLabelling(FileLabelling):
    def __init__(self, file: SavedFile, game: Game, is_its_own: bool = False) -> None:
        self.has_tiers = is_its_own or is_same_game(file.origin, game)
        """Whether the game's `tier` is known to be the file's."""
        self._fingerprint = None if traits_of(game).is_data else Fingerprint(game)
        super().__init__(file, game, is_its_own)

    def verify(self, asked: Asked) -> None:
        from .checking import verify_shards  # which loads Numba

        interprets = asked == "all" or len(self) < WORTH_COMPILING
        with self.rules.lock:
            verify_shards(self.file, self.rules, "python" if interprets else "auto")

    def save(self, path: PathLike) -> None:
        origin = describe(self.rules.game, self._fingerprint if self.has_tiers else None)
        write_shards(
            path,
            self.file.container.header() | {"game": origin, "work": None},
            self.file.sharded.shards,
        )

    def _tier_of(self, state: State) -> int | None:
        try:
            return (
                self.rules.tier(state)
                if self.has_tiers and overrides(self.rules.game, "tier")
                else None
            )
        except RulesError:  # the rules owe nothing to what is not a state
            return None

    def _check_all(self) -> None:
        if len(self) <= CHECKED_IN_MEMORY:  # which does not mind if `tier` has changed
            super()._check_all()
        else:
            self._check_from_disk()

    def _check_from_disk(self) -> None:
        self._check_samples()  # most edits show at once
        try:
            self.verify("sample")
        except (VerificationError, RulesError) as error:
            raise self._refusal(error) from None
        self.has_tiers = True
