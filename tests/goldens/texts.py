"""Games and positions as programs and people write them, well and badly."""

_PROMOTING = '[FEN "8/P6k/8/8/8/8/1p5K/8 w - - 0 40"]'
_KINGS = "4k3/8/8/8/8/8/4P3/4K3"


def _games(*movetexts, tags=""):
    return "".join(f'[Event "?"]\n{tags}\n\n{movetext}\n\n' for movetext in movetexts)


def _with_tags(*tags, moves="1. e4 e5 1-0"):
    return "".join(_games(moves, tags=each) for each in tags)


PGN = {
    "notations": _games(
        "1.e2-e4 e7e5 2.Ng1-f3 Nb8c6 3.Bf1b5 Pa6 4.B:c6 dc6 5.0-0 Qd6!? 6.NXe5+ 1-0",
        "1. e4 Nf6 2. e5 d5 3. exd6 e.p. Nc6 4. Nf3 Bf5 5. Be2 Qd7 6. e1h1 o-o-o 0-1",
        "1 d4 d5 2 Nf3 Nf6 3 Nbd2 N Nbd7 D 4 e3 $1 e5 5 dxe5 a6 6 a3 a5 7 b3 a4 8 h3 1-0",
        "1. e4 a6 2. e5 f5 3. exf6ep +- Nxf6 =/+ 1-0",
    ),
    "promotions": _games(
        *(f"40. a8{white} b1{black} 1-0" for white, black in [("=Q", "N"), ("(R)", "/B")]),
        "40. a7a8q b2b1r 0-1",
        "40. a8 b1=K 0-1",
        tags=_PROMOTING,
    ),
    "results": _games(*(f"1. e4 {end}" for end in ("1:0", "0 - 1", "0.5-0.5", "1/2", "*", "")))
    + _games("1. d4", "1. d4 1-0", "1. d4 0-1", "1. d4 *", "", tags='[Result "1-0"]'),
    "comments": _games(
        "{first} 1. e4 {a {nested} one} e5 ; to the end 2. d4\n% escaped\n2. Nf3 "
        '{quotes\n[Site "x"]}'
        " (2. f4 {)} exf4 (2... d5 ; )\n) 3. Nf3) 2... Nc6 $14 {[%clk 0:01:00] [%eval 0.3]} 1-0"
    ),
    "evaluations": _games(
        "1. e4 {[%eval 0.175]} e5 {[%eval -.5]} 2. d4 {[%eval +2.5,11]} d5 {[%eval 25,18]} "
        "3. c4 {[%eval #-4]} c5 {[%EVAL\n-M1]} 4. b4 {[%eval 999]} b5 {a} {[%eval 1]} {[%eval 2]} "
        "5. a4 {[%eval x]} a5 {[%eval #2000]} 1-0",
        "1. f3 e5 2. g4 Qh4# {[%eval #0]} 0-1",
    ),
    "other programs' evaluations": _games(
        "1. e4 {+0.31/12 0.5s} e5 {-0.25/11 0.4s} 2. d4 {+M5/20 0.1s} d5 {book} 1-0",
        "1. d4 {[%eval +16,12]} d5 {[%eval 47/10]} 2. c4 {(0.05) d=9, wv=0.05,} 1-0",
    ),
    "other spellings": _games(
        "1. e4 1-0", "1. e4 e5 2. Sf3 Sc6 3. Lb5 1-0", "1. e4 → e5 □ 2. d4 ∆ 1-0"
    )
    + _games("40. a8=$146 1-0", tags=_PROMOTING),
    "tags": _with_tags(
        '[White "A "B" C"] [WhiteElo "1500?"][BlackElo "1612.5"]',
        '[whiteelo \'1700\']\n[ BlackElo "-" ]\n[Site "C:\\"]',
        '[White "a name that a mail\nprogram broke"]\n[BlackElo "2100P"]',
        '[Variant "From Position"]\n[FEN "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -"]',
    )
    + _with_tags("[Result 0-1]", moves="1. c4")
    + _with_tags(f'[FEN "{_KINGS} b - - 7 30"]', moves="1. Kd7 1. e4 1-0")
    + _with_tags(f'[FEN "{_KINGS} w KQ e6"]', f'[FEN "{_KINGS} b"]', moves="0-1"),
    "no tags": "Some prose first.\n\n1. e4 e5 1-0\n1. d4 d5\n\n1. c4 c5 0-1\ne2e4 c7c5 1/2-1/2\n"
    "1. e4 e5 3. d4 1-0\n",
    "bad games": _games(
        "1. e4 e5 1-0",
        "1. e5 1-0",
        "1. d4 d5 2. Nf3 Nf6 3. Nd2 1-0",
        *(f"1. e4 {null} 2. d4 1-0" for null in ("--", "Z0", "0000")),
        "1. e4 what 1-0",
        "1. e4 (1. d4 1-0",
        "1. e4 {never closed 1-0",
        "1. e4 {closed} e5 2.",
        "1. e4 " + "(" * 1001 + ")" * 1001 + " 1-0",
        "Nf3 Nf6 Ng1 Ng8 " * 5001 + "1-0",
    )
    + _with_tags('[Variant "Atomic"]', '[FEN "8/8/8/8/8/8/8/8 w - - 0 1"]'),
    "nothing": "Only prose.\n",
}

EPD = {
    "labels": f"""# a comment
{_KINGS} w - - c9 "1-0";
{_KINGS} b - - 3 40 [0.5]
{_KINGS} w - - 9 id "[1.0]"; c9 "0-1";
{_KINGS} b - - c9 1/2-1/2; [1.0]
{_KINGS} w - - bm e4;
8/8/8/8/8/8/8/8 w - - [0.0]
not a position
""",
    "other programs' labels": f"""{_KINGS} w - - 0 1 [1.0]
{_KINGS} w - - 0 2 [1]
{_KINGS} b - - 0 3 0-1
{_KINGS} b - - 0 4 | -20 | 0.5
{_KINGS} w - - hmvc 98; fmvn 120; ce 35; c9 "1-0";
""",
}

TYPESET = _games(
    "1.\N{NO-BREAK SPACE}e4 1… d5 2. e×d5 ± {Grünfeld} Q×d5<br>3. d2–d4 Qe4† ½–½",
    "1. ♘f3 ♞f6 1\N{EM DASH}0",
    tags="[WhiteElo “1800”]",
)

_TAGS = (
    ("1499", "1800", "300+2", "Normal", ""),
    ("1500", "2000", "299+2", "won by resignation", '[WhiteTitle "BOT"]'),
    ("2001", "1800", "40/7200:3600", "Time forfeit", ""),
    ("1600", "?", "20/3601", "normal", '[BlackIsComp "Yes"]'),
    ("1700", "1701", "-", "", '[WhiteType "program"]'),
    ("1800", "1801", "?", "Abandoned", '[BlackTitle "GM"]'),
    ("1900", "1901", "*380", "Normal", ""),
    ("1950", "1951", "90+30", "Normal", ""),
    ("1990", "1991", "379.5+0.1", "Normal", ""),
)
_LINE = ("e4", "e5", "Nf3", "Nc6", "Bb5", "a6", "Ba4 {[%eval 0.3]}", "Nf6 {[%clk 1:29:50]}", "O-O")
TAGGED = "".join(
    _games(
        " ".join([*_LINE[:plies], "1-0"]),
        tags=f'[WhiteElo "{white}"]\n[BlackElo "{black}"]\n[TimeControl "{clock}"]\n'
        f'[Termination "{termination}"]\n{mark}',
    )
    for plies, (white, black, clock, termination, mark) in enumerate(_TAGS, 1)
)
