"""Piece letters in other languages than English."""

import re

# King, queen, rook, bishop and knight. One letter is different pieces in different languages.
_LETTERS = {
    "German, Danish, Norwegian, Swedish, Croatian": "K D T L S",
    "French": "R D T F C",
    "Spanish, Italian, Catalan": "R D T A C",
    "Portuguese": "R D T B C",
    "Dutch": "K D T L P",
    "Polish": "K H W G S",
    "Czech, Slovak": "K D V S J",
    "Hungarian": "K V B F H",
    "Romanian": "R D T N C",
    "Finnish": "K D T L R",
    "Russian": "Кр Ф Л С К",  # noqa: RUF001
    "the figurine fonts of ChessBase": "¢ £ ¦ ¥ ¤",
}
_ENGLISH = (b"K", b"Q", b"R", b"B", b"N")
_ALPHABETS = [
    dict(zip(spelt, _ENGLISH, strict=True))
    for spelt in dict.fromkeys(
        tuple(letters.encode(encoding, "ignore").split())
        for letters in _LETTERS.values()
        for encoding in ("utf-8", "cp1252", "cp1251")
    )
    if len(spelt) == len(_ENGLISH)
]
_LETTER = rb"(?:[A-Z]|[\x80-\xff]{1,4})"
# Tags, comments and so on are matched too, so that no letter is seen inside one.
_PIECE = re.compile(
    rb"\[[^\]]*|\{[^}]*|;.*"
    rb"|(?<![A-Za-z\x80-\xff])(?P<mover>%s)(?=[a-h]?[1-8]?[-x:]?[a-h][1-8])"
    rb"|(?<=[a-h][18])(?P<mark>[=(/]?)(?P<promoted>%s)(?!\w)" % (_LETTER, _LETTER)
)
_FEWEST_FOREIGN_MOVES = 2  # One may be a slip of the finger in an English game.


def translations(game: bytes) -> set[bytes] | None:
    """The game in English, at the same length, for each language that has all of its letters.

    None if there is no sign of another language.
    """
    letters = [found["mover"] for found in _PIECE.finditer(game) if found["mover"]]
    foreign = [letter for letter in letters if letter not in _ENGLISH]
    if len(foreign) < _FEWEST_FOREIGN_MOVES:
        return None
    return {_in_english(game, each) for each in _ALPHABETS if each.keys() >= set(letters)}


def _in_english(game: bytes, alphabet: dict[bytes, bytes]) -> bytes:
    def translate(found: re.Match[bytes]) -> bytes:
        if mover := found["mover"]:
            return alphabet[mover].rjust(len(mover))
        if (promoted := found["promoted"]) in alphabet:
            return found["mark"] + alphabet[promoted].ljust(len(promoted))
        return found[0]

    return _PIECE.sub(translate, game)
