"""Who is who in games from several matches: one name may be two players, and two names one."""

import re
import warnings
from collections import defaultdict
from collections.abc import Sequence

from chesseval.arena.results import SETTINGS, Result, ResultsWarning, Side, plain_name
from chesseval.errors import ChessevalError

_LIMIT = SETTINGS.index("Limit")


class Roster:
    """`players` gives the player behind each side, and `names` a distinct name for each player."""

    def __init__(self, results: Sequence[Result]) -> None:
        meetings = {(result.white, result.black) for result in results}
        self.players = {side: _unlabelled(side) for meeting in meetings for side in meeting}
        # A player that met only itself is rated as the two that its match made of it.
        sides = [[self.players[side] for side in meeting] for meeting in meetings]
        met_others = {player for both in sides if both[0] != both[1] for player in both}
        self.players |= {side: side for side, its in self.players.items() if its not in met_others}

        self._labels = defaultdict[Side, set[str]](set)
        for side, player in self.players.items():
            self._labels[player].add(side.name)
        namesakes = defaultdict[str, list[Side]](list)
        for player, labels in sorted(self._labels.items()):
            namesakes[min(labels) if len(labels) == 1 else player.name].append(player)
        self.names: dict[Side, str] = {}
        for name, group in namesakes.items():
            self.names |= _told_apart(name, group)

    def answering_to(self, name: str) -> list[str]:
        """The names of the players whom a user may mean by this one."""
        spellings = {name, plain_name(name)} if isinstance(name, str) else {name}
        if exact := [each for each in self.names.values() if each in spellings]:
            return exact[:1]
        labelled = [player for player, labels in self._labels.items() if labels & spellings]
        meant = labelled or [player for player in self._labels if player.name in spellings]
        return sorted(self.names[player] for player in meant)

    def anchor(self, name: str) -> str:
        """The name under which that player is rated. One that nobody has is left as it is."""
        meant = self.answering_to(name)
        if len(meant) > 1:
            raise ChessevalError(f"The anchor {name!r} could be {' or '.join(map(repr, meant))}.")
        return meant[0] if meant else name


def _unlabelled(side: Side) -> Side:
    """Without what a match adds to a name to tell its two players apart. The tags say it anyway."""
    if not (limit := side.settings[_LIMIT]):
        return side
    return side._replace(name=re.sub(rf" (\([12]\)|at {re.escape(limit)})$", "", side.name))


def _told_apart(name: str, players: list[Side]) -> dict[Side, str]:
    """The name, extended for each by the settings in which they differ."""
    varying = [n for n in range(len(SETTINGS)) if len({each.settings[n] for each in players}) > 1]
    if not varying:
        return dict.fromkeys(players, name)
    what = ", ".join(SETTINGS[n].lower() for n in varying)
    message = f"{name} is rated as {len(players)} players, because its games differ in {what}."
    warnings.warn(message, ResultsWarning, stacklevel=2)
    return {
        player: f"{name} [{'; '.join(player.settings[n] or 'unstated' for n in varying)}]"
        for player in players
    }
