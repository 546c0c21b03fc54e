import gzip
import json
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import chesseval
from chesseval.arena.evidence import from_files
from chesseval.arena.results import ResultsWarning
from chesseval.arena.rungs import ANCHOR
from chesseval.cli import main
from chesseval.stats.ratings import fit_ratings

SAMPLES = Path(__file__).parent / "results"
ITALIAN, FRENCH = "1. e4 e5 2. Nf3 Nc6", "1. e4 e6 2. d4 d5"
ENDING = "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"


def game(white, black, result, moves="", **tags):
    tags = {"Event": "?", "White": white, "Black": black, "Result": result} | tags
    return (
        "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{moves} {result}\n\n"
    )


@pytest.fixture
def save(tmp_path):
    def save(*games, encoding="utf-8", newline="\n"):
        (tmp_path / "games.pgn").write_text("".join(games), encoding, newline=newline)
        return str(tmp_path / "games.pgn")

    return save


def read_results(paths):
    return from_files(paths).games


def rate(*arguments):
    """The rows by player, and the warnings."""
    done = CliRunner().invoke(main, ["rate", *map(str, arguments), "--json"])
    assert done.exit_code == 0, done.output
    return {row["player"]: row for row in json.loads(done.stdout)}, done.stderr


def column(rows, name):
    return {player: row[name] for player, row in rows.items()}


def pairs(path):
    return read_results([path])["pair"].fillna(-1).tolist()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_names_and_results_are_enough(save, encoding):
    games = game("Réti", r"The \"Turk\"", "1-0"), game("NA", "007", "½-½", "1. e5")
    table = read_results([save(*games, encoding=encoding, newline="\r\n")])
    assert table[["white", "black", "score"]].to_numpy().tolist() == [
        ["Réti", 'The "Turk"', 1.0],
        ["NA", "007", 0.5],
    ]
    assert table["pair"].isna().all()


def test_games_that_cannot_be_rated_are_counted(save):
    games = game("a", "b", "1-0"), game("a", "b", "*"), game("?", "b", "1-0"), game("a", "a", "1-0")
    with pytest.warns(ResultsWarning, match="1 unfinished, 1 without both names, 1 with one"):
        assert len(read_results([save(*games)])) == 1


def test_pairs_are_found_from_shared_moves_in_any_order(save):
    path = save(
        game("a", "b", "1-0", f"{ITALIAN} 3. Bc4"),
        game("a", "b", "1-0", f"{FRENCH} 3. e5"),
        game("c", "a", "1-0", f"{ITALIAN} 3. Bc4"),
        game("b", "a", "1-0", f"{FRENCH} 3. Nc3"),
        game("b", "a", "1-0", f"{ITALIAN} 3. Bb5"),
        game("a", "c", "1-0", "1. e4 c5"),
    )
    assert pairs(path) == [0, 1, -1, 1, 0, -1]


def test_pairs_are_found_from_positions_and_from_book_marks(save):
    path = save(
        game("a", "b", "1-0", FEN=ENDING),
        game("a", "b", "1-0", "1. e4 {book} e5"),
        game("b", "a", "1-0", "1. e4 {book} c5"),
        game("b", "a", "1-0", "1. Kd2", FEN=ENDING),
    )
    assert pairs(path) == [0, 1, 1, 0]


def test_a_repeated_opening_is_pointed_out(save):
    games = [game("a", "b", "1-0", f"1. e4 {{book}} {reply}") for reply in ("e5", "c5")]
    with pytest.warns(ResultsWarning, match="repeat an opening"):
        read_results([save(*games)])


def test_versions_are_never_pooled(save):
    games = [game("sf", "b", "1-0", WhiteEngine=f"Stockfish {version}") for version in (15.1, 17)]
    with pytest.warns(ResultsWarning, match="sf is rated as 2 players"):
        assert list(read_results([save(*games)])["white"]) == [
            "sf [Stockfish 15.1]",
            "sf [Stockfish 17]",
        ]


def test_rate_gives_the_known_answer(save):
    results = ["1-0"] * 136 + ["1/2-1/2"] * 111 + ["0-1"] * 96
    path = save(*(game("a", "b", result) for result in results))
    done = CliRunner().invoke(main, ["rate", path, "--anchor", "b", "0", "--json"])
    first = json.loads(done.stdout)[0]
    assert (first["player"], first["games"]) == ("a", 343)
    assert first["elo"] == pytest.approx(40.70, abs=0.01)
    assert (first["elo_high"] - first["elo_low"]) / 2 == pytest.approx(30.43, rel=0.02)


def test_rate_knows_the_ladders_anchor_and_warns_of_disconnected_players(save):
    path = save(game("a", ANCHOR.name, "1/2-1/2"), game("x", "y", "1-0"))
    done = CliRunner().invoke(main, ["rate", path])
    assert f"{ANCHOR.name} is 1800" in done.stdout
    assert "Warning: The players form 2 disconnected groups" in done.stderr


@pytest.mark.parametrize(("text", "cause"), [("", "no games"), (game("a", "b", "*"), "unfinished")])
def test_rate_names_the_cause_when_nothing_can_be_rated(save, text, cause):
    done = CliRunner().invoke(main, ["rate", save(text)])
    assert done.exit_code == 1
    assert cause in done.stderr


def test_games_that_are_only_tags_are_not_run_together():
    rows, warned = rate(SAMPLES / "rate_tags_only.pgn")
    assert column(rows, "games") == {"Ann": 3, "Bo": 2, "Cy": 3}
    assert column(rows, "wins") == {"Ann": 2, "Bo": 1, "Cy": 1}
    assert not warned


@pytest.mark.parametrize("between_tags", ["", " ", "\n"])
@pytest.mark.parametrize("between_games", ["", "\n", "\n\n", "\n; next\n", "\n\ufeff"])
def test_tags_stay_with_their_game_in_any_layout(save, between_tags, between_games):
    games = [
        between_tags.join([f'[Result "{result}"]', f'[Black "{black}"]', '[White "a"]'])
        for result, black in [("1-0", "b"), ("0-1", "c"), ("1-0", "b")]
    ]
    table = read_results([save(between_games.join(games))])
    assert table[["black", "score"]].to_numpy().tolist() == [["b", 1], ["c", 0], ["b", 1]]


def test_a_bye_is_not_rated():
    rows, warned = rate(SAMPLES / "rate_bye.pgn")
    assert column(rows, "games") == {"Ann": 3, "Bo": 3, "Cy": 2}
    assert column(rows, "elo") == pytest.approx(dict.fromkeys(rows, 0), abs=1e-6)
    assert "2 not played" in warned


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        *(
            (game("a", name, "1-0"), "not played")
            for name in ("bye", "(Bye)", "Half-point bye", "spielfrei", "not paired", "EXEMPT")
        ),
        *(
            (game("a", "b", result), "not played")
            for result in ("+/-", "--+", "+ - -", "-:+", "0-0", "1F-0F", "1-0 ff", "0 - 1 K")
        ),
        (game("a", "b", "1-0", Result="+/-"), "not played"),
        (game("a", "b", "1-0", "{Black forfeits}"), "not played"),
        (game("a", "b", "0-1", "{kampflos}"), "not played"),
        (game("a", "b", "1-0", Termination="unplayed"), "not played"),
        (game("a", "b", "1-0", "1. e4", Termination="Abandoned"), "not played"),
        (game("a", "b", "1/2-1/2", ITALIAN, Termination="unterminated"), "unfinished"),
        *((game("a", name, "1-0", ITALIAN), "without both names") for name in ("NN", "Anonymous")),
        (game("-", "b", "0-1"), "without both names"),
    ],
)
def test_what_was_not_a_game_between_two_players_is_left_out(save, text, reason):
    with pytest.warns(ResultsWarning, match=f"left out: 1 {reason}"):
        table = read_results([save(game("x", "y", "1-0"), text, game("y", "x", "1-0"))])
    assert table["white"].tolist() == ["x", "y"]


@pytest.mark.parametrize(
    "text",
    [
        game("Bye, Ola", "b", "1-0"),
        game("Libre", "b", "1-0", ITALIAN),
        game("a", "b", "1-0", Termination="Time forfeit"),
        game("a", "b", "1-0", "{Black forfeits on time}"),
        game("a", "b", "1-0", f"{ITALIAN} {{Black disconnects}}", Termination="abandoned"),
        game("a", "b", "0-1", FEN=ENDING, Termination="abandoned"),
        game("a", "b", "1-0", "1. e4 e5 2. Sf3 Sc6", Termination="abandoned"),
    ],
)
def test_a_game_that_was_begun_counts_however_it_ended(save, text):
    assert len(read_results([save(text)])) == 1


def test_names_stay_as_they_are_written():
    rows, _ = rate(SAMPLES / "rate_dash_name.pgn", "--anchor", "Net 1.0–dev", 2000)
    assert column(rows, "elo") == pytest.approx({"Net 1.0–dev": 2000, "Net ½": 1809.15}, abs=0.01)


@pytest.mark.parametrize(
    "name", ["Непомнящий", "丁立人", "♞ 2×64…", "a “b” c", "5%41 [½]", "O'Kelly†"]
)
def test_a_name_may_be_in_any_script(save, name):
    assert read_results([save(game(name, "b", "1-0"))])["white"].tolist() == [name]


def test_an_anchor_is_found_however_its_accents_are_composed(save):
    rows, _ = rate(save(game("Réti", "b", "1/2-1/2")), "--anchor", "Re\u0301ti", 2500)
    assert rows["Réti"]["elo"] == 2500


def test_repeated_games_are_no_more_evidence_than_one_of_each(save):
    text = (SAMPLES / "rate_repeats.pgn").read_text()
    rows, warned = rate(SAMPLES / "rate_repeats.pgn")
    assert rows == rate(save("[Event".join(text.split("[Event")[:3])))[0]
    assert "18 identical" in warned


def test_games_that_cannot_be_replayed_are_told_apart_by_their_text(save):
    lines = ["1. e4 e5 2. Sf3 {0.1}", "1. e4 e5 2. Sf3 {0.2}", "1. e4 e5 2. Sc3"]
    assert rate(save(*(game("a", "b", "1-0", line) for line in lines)))[0]["a"]["games"] == 2


def test_a_file_without_moves_counts_once_but_each_of_its_games_counts(save, tmp_path):
    path = save(*[game("a", "b", "1-0")] * 3)
    (copy := tmp_path / "copy.pgn.gz").write_bytes(gzip.compress(Path(path).read_bytes()))
    (other := tmp_path / "other.pgn").write_text(game("a", "b", "1-0"))
    rows, warned = rate(path, path, copy, other)
    assert rows["a"]["games"] == 4
    assert "3 in a file or table that was given twice" in warned


def test_a_clean_sweep_is_given_as_a_bound(save):
    path = save(*[game("a", "b", "0-1")] * 30, game("b", "c", "1/2-1/2"), game("d", "b", "1-0"))
    rows, _ = rate(path, "--anchor", "b", 1800)
    assert column(rows, "bound") == {"a": "upper", "b": "", "c": "", "d": "lower"}
    text = CliRunner().invoke(main, ["rate", path, "--anchor", "b", "1800"]).stdout
    # Wilson's upper end for 0 of 30 is odds of 1.96² to 30, or 357 Elo below.
    assert "a 30 0 0 30 at most 1443 - -" in " ".join(text.split())


def match(first, second, results=("1-0", "1/2-1/2")):
    """A table as `play` gives it. A player is its label, its network and, if not 500, its nodes."""
    rows = []
    for number, (result, sides) in enumerate(
        zip(results, [(first, second), (second, first)], strict=True)
    ):
        tags = {}
        for colour, (_, network, *nodes) in zip(("White", "Black"), sides, strict=True):
            tags[f"{colour}Network"] = network
            tags[f"{colour}Limit"] = f"{nodes[0] if nodes else 500} nodes"
        names = [side[0] for side in sides]
        pgn = game(*names, result, f"1. e4 {{book}} {'ab'[number]}6", **tags)
        rows.append((*names, 1.0 if result == "1-0" else 0.5, "opening 1", pgn))
    return pd.DataFrame(rows, columns=["white", "black", "score", "pair", "pgn"])


@pytest.fixture(params=["tables", "files"])
def games_by_player(request, tmp_path):
    """Through `chesseval.rate`, and through `chesseval rate`."""

    def count(*tables, anchor=None):
        if request.param == "tables":
            rated = chesseval.rate(*tables, anchor=anchor)
            return dict(zip(rated["player"], rated["games"], strict=True))
        for number, table in enumerate(tables):
            (tmp_path / f"{number}.pgn").write_text("".join(table["pgn"]))
        return column(rate(tmp_path, *(["--anchor", *anchor] if anchor else []))[0], "games")

    return count


MATERIAL = ("material", "material")
quietly = pytest.mark.filterwarnings("ignore::chesseval.arena.results.ResultsWarning")


@quietly
def test_namesakes_with_other_networks_or_limits_are_other_players(games_by_player):
    players = [("net", "aa"), ("net", "bb"), ("net", "bb", 50)]
    assert games_by_player(
        *(match(each, MATERIAL) for each in players), anchor=("material", 0)
    ) == {
        "net [aa; 500 nodes]": 2,
        "net [bb; 500 nodes]": 2,
        "net [bb; 50 nodes]": 2,
        "material": 6,
    }


@quietly
def test_one_player_under_several_labels_is_one_player(games_by_player):
    tables = [
        match(("net (1)", "aa"), ("net (2)", "bb")),
        match(("net", "aa"), MATERIAL),
        match(("net at 500 nodes", "aa"), ("net at 50 nodes", "aa", 50)),
        match(("net (1)", "aa"), ("net (2)", "aa")),
    ]
    expected = {"net": 6, "net (2)": 2, "material": 2, "net at 50 nodes": 2}
    assert games_by_player(*tables, anchor=("net at 500 nodes", 0)) == expected


def test_a_match_of_a_player_with_itself_is_still_rated(games_by_player):
    table = match(("net (1)", "aa"), ("net (2)", "aa"))
    assert games_by_player(table) == {"net (1)": 2, "net (2)": 2}


@quietly
def test_a_match_counts_once_however_it_is_repeated(games_by_player):
    table = match(("net", "aa"), MATERIAL)
    assert games_by_player(table, table, table[::-1], table[:1]) == {"net": 2, "material": 2}


@quietly
def test_an_ambiguous_anchor_is_refused_with_the_choices():
    tables = match(("net", "aa"), MATERIAL), match(("net", "bb"), MATERIAL)
    with pytest.raises(chesseval.ChessevalError, match=r"'net \[aa\]' or 'net \[bb\]'"):
        chesseval.rate(*tables, anchor=("net", 0))
    ratings = chesseval.rate(*tables, anchor=("net [bb]", 7)).set_index("player")
    assert ratings.loc["net [bb]", "elo"] == 7


@quietly
def test_a_table_without_pgn_keeps_its_pairs_and_counts_once():
    table = pd.DataFrame({"white": list("abab"), "black": list("baba"), "score": 1.0})
    paired = table.assign(pair=list("xxyy"))
    assert chesseval.rate(paired, paired.copy()).equals(chesseval.rate(paired))
    assert chesseval.rate(paired)["elo_high"].equals(fit_ratings(paired)["elo_high"])
    assert chesseval.rate(table[:2], table[2:])["games"].tolist() == [4, 4]
