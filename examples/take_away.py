import retrograph as rg


class TakeAway(rg.Game):
    """Take one, two or three from the pile. Whoever takes the last wins."""

    relative = True  # states do not say whose turn it is
    stuck = "loss"  # a player with no move loses

    def __init__(self, pile: int = 10):
        self.pile = pile

    def start(self):
        return self.pile

    def moves(self, state):
        for take in (1, 2, 3):
            if take <= state:
                yield take, state - take
