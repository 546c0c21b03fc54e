"""Lines that begin with a position: EPD, and the tuning sets that put labels after a FEN."""

import re

from chesseval.data.labels import SPELT_RESULTS, Entry, from_movers_centipawns, number_in

POSITION = re.compile(
    r'[ \t"]*(?P<fen>[\w/]{15,71}[ \t]+(?P<side>[wb])[ \t]+[-\w]+[ \t]+(?:-|[a-h][1-8]))'
    r'(?:[ \t]+(?P<hmvc>\d+)(?:[ \t]+(?P<fmvn>\d+))?(?=[\s;\[|"]|,(?!5\s*$)|$))?"?',
    re.ASCII,
)
# Other operations' strings are matched too, so that a label is not seen inside one.
_OPERATION = re.compile(
    r'\b(?P<code>c\d|ce|dm|hmvc|fmvn)[ \t]+(?:"(?P<quoted>[^"]*)"?|(?P<plain>[^";\[]*))'
    r'|\[(?P<bracketed>[^\[\]]*)\]|"[^"]*"'
)
_WHOLE = re.compile(r"[-+]?\d{1,9}(?!\S)", re.ASCII)
_SEPARATOR = re.compile(r"[|;\t]|,(?!5\s*$)|(?<=\s):")
_GAME_RESULTS = {"1-0", "0-1", "1/2-1/2"}


def read_epd_line(line: str) -> Entry | None:
    if not (position := POSITION.match(line)):
        return None
    rest, white_to_move = line[position.end() :], position["side"] == "w"
    numbers = {code: position[code] for code in ("hmvc", "fmvn") if position[code]}
    results = []
    for code, quoted, plain, bracketed in _OPERATION.findall(rest):
        value = (quoted or plain or bracketed).strip()
        if code in ("ce", "dm", "hmvc", "fmvn"):
            if whole := _WHOLE.match(value):
                numbers[code] = whole[0]
        elif bracketed or _is_result(code, value):
            results.append(value)
    counters = [numbers.get("hmvc", "0"), numbers["fmvn"]] if "fmvn" in numbers else []
    fen = " ".join([position["fen"], *(counters or [numbers.get("hmvc", "")])])

    score = ""
    if "dm" in numbers:
        score = f"#{int(numbers['dm']) * (1 if white_to_move else -1)}"
    elif "ce" in numbers:
        score = from_movers_centipawns(int(numbers["ce"]), white_to_move=white_to_move)
    return Entry(fen, tuple(results), score) if results or score else _with_fields(fen, rest)


def _is_result(code: str, comment: str) -> bool:
    """c9 is the usual place, and c2 is Arasan's. In any other, a number may be anything."""
    if code == "c2" and re.fullmatch(r"[01]\.0+|0\.50*", comment):
        return True
    return code == "c9" or (bool(code) and comment in _GAME_RESULTS)


def _with_fields(fen: str, rest: str) -> Entry:
    """Labels that have no names, but only their places."""
    before, *barred = (part.strip(' \t"') for part in rest.split("|"))
    if not before and len(barred) > 1 and not any(barred[2:]):  # bullet's and marlinflow's
        return Entry(fen, (barred[1],), barred[0])
    fields = [field for part in _SEPARATOR.split(rest) if (field := part.strip(' "'))]
    if rest.lstrip().startswith(":") or len(fields) == 1:  # Texel's has scores after the result.
        fields = fields[:1]
        if fields and (number_in(fields[0]) is not None or fields[0].lower() in SPELT_RESULTS):
            return Entry(fen, (fields[0],))
    words = re.sub(r'"[^"]*"', " ", rest).replace(";", " ").split()
    return Entry(fen, tuple(_GAME_RESULTS.intersection([*fields, *words])))
