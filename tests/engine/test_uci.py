import subprocess
import sys
import threading
from contextlib import contextmanager
from queue import SimpleQueue
from random import Random

import chess
import chess.engine
import pytest

from chesseval.engine import go, request
from chesseval.engine.alphabeta import AlphaBeta
from chesseval.engine.mcts import Mcts
from chesseval.engine.selective.deepening import Selective
from chesseval.engine.uci import serve
from chesseval.errors import ChessevalError
from chesseval.inference.evaluator import CallbackEvaluator
from chesseval.inference.loading import load_evaluator, network_path

COMMAND = [sys.executable, "-m", "chesseval", "uci"]
PROGRAM = [sys.executable, "-c", "from chesseval.cli.uci import main; main()"]
PATIENCE = 300  # only a hang takes this long
MATE_IN_ONE = "7k/8/6K1/8/8/8/8/R7 w - - 0 1"
# `engine.uci_options` in lichess-bot's config.yml.default, which also ponders.
LICHESS_BOT = {
    "Move Overhead": 100,
    "Threads": 4,
    "Hash": 512,
    "SyzygyPath": "./syzygy/",
    "UCI_ShowWDL": True,
}

each_search = pytest.mark.parametrize("kind", [AlphaBeta, Selective, Mcts])


@pytest.fixture
def talk(monkeypatch):
    monkeypatch.setattr(request, "_SECONDS_AFTER_INPUT", PATIENCE)
    monkeypatch.setattr(go, "_SECONDS_IF_UNSAID", 0.002)

    def to_the_end(*lines, say=None, kind=AlphaBeta, load=load_evaluator):
        heard, size = [], "tree_mb" if kind is Mcts else "hash_mb"
        serve(
            lines[0] if say else lines,
            say or heard.append,
            name="test",
            load=lambda net: load(net or "material"),
            make_engine=lambda evaluator, hash_mb, _: kind(evaluator, **{size: hash_mb}),
            hash_mb=1,
        )
        return heard

    return to_the_end


@contextmanager
def conversation(talk, **settings):
    """Gives `send`, and `hear`, which waits for a line and allows only `info depth` before it."""
    lines, heard = SimpleQueue(), SimpleQueue()
    settings["say"] = heard.put
    session = threading.Thread(
        target=talk, args=(iter(lines.get, None),), kwargs=settings, daemon=True
    )
    session.start()

    def hear(start):
        while not (line := heard.get(timeout=PATIENCE)).startswith(start):
            assert line.startswith("info depth")
        return line

    yield lines.put, hear
    lines.put(None)
    session.join(PATIENCE)
    assert not session.is_alive()
    assert heard.empty()


def moves_in(heard):
    return [line.split()[1] for line in heard if line.startswith("bestmove")]


def position_of(board):
    return f"position fen {board.root().fen()} moves {' '.join(map(str, board.move_stack))}"


def random_go(random, board):
    """A `go`, and the moves that may answer it."""
    short = ["0", "-7", "1", "2.0", "2.9", "+1", "1e0", "-inf", "nan", "soon", "", "-" + 30 * "9"]
    long = ["1e400", "inf", 5000 * "9", "4294967296"]
    names = ["depth", "nodes", "mate", "movetime", "wtime", "btime", "winc", "binc", "movestogo"]
    parts = [f"{name} {random.choice(short)}" for name in random.sample(names, random.randrange(4))]
    if random.random() < 0.3:
        parts = [f"{name} {random.choice(long)}" for name in random.sample(names[2:], 3)]
        parts.append("nodes 50")
    parts += [word for word in ("infinite", "ponder", "please", "7") if random.random() < 0.15]
    allowed = [move.uci() for move in board.legal_moves]
    if random.random() < 0.5:
        named = random.choices([*allowed, *5 * ["a1a1", "0000", "Nf3"]], k=random.randrange(4))
        parts.append(f"searchmoves {' '.join(named)}")
        allowed = [move for move in allowed if move in named] or allowed
    random.shuffle(parts)
    return " ".join(["go", *parts]), allowed or ["0000"]


@each_search
def test_every_go_gets_one_move_that_is_legal_and_allowed(talk, kind, games):
    repeated = chess.Board()
    for move in 5 * ["g1f3", "g8f6", "f3g1", "f6g8"]:
        repeated.push_uci(move)
    over = [
        "4k3/8/8/8/8/8/8/4K3 w - - 0 1",
        "4k3/8/8/8/8/8/8/R3K3 b - - 150 200",
        "R6k/8/6K1/8/8/8/8/8 b - - 0 1",
        "7k/5Q2/6K1/8/8/8/8/8 b - - 0 1",
    ]
    boards = games + 6 * [repeated, *map(chess.Board, over)]
    random = Random(0)
    for _ in range(80):
        board, script, expected = chess.Board(), [], []
        for _ in range(3):
            if random.random() < 0.8:
                board = random.choice(boards)
                script.append(position_of(board))
            else:
                script.append(random.choice(["position fen 8/8", "position startpos moves e2e5"]))
            line, allowed = random_go(random, board)
            script += [line, random.choice(["stop", "ponderhit", "isready", "ucinewgame", "", ""])]
            expected.append(allowed)
        for move, allowed in zip(moves_in(talk(*script, kind=kind)), expected, strict=True):
            assert move in allowed, script


def test_go_perft_gives_the_published_count(talk):
    kiwipete = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -"
    heard = talk(f"position fen {kiwipete}", "go perft 3", "quit")
    assert len(heard) == 48 + 1
    assert heard[-1].endswith("Nodes searched: 97862")


def test_lichess_bot_plays_the_champion_without_arguments():
    with chess.engine.SimpleEngine.popen_uci(PROGRAM, timeout=PATIENCE) as engine:
        assert engine.id["name"] == "chesseval champion"
        engine.configure(LICHESS_BOT)
        board = chess.Board("rnb1kbnr/pppp1ppp/8/4p3/4P2q/5N2/PPPP1PPP/RNBQKB1R w KQkq -")
        played = engine.play(board, chess.engine.Limit(nodes=500), ponder=True)
        assert played.move.uci() == "f3h4"
        clock = chess.engine.Limit(white_clock=1, black_clock=1)
        for is_expected in True, False, True:  # `ponderhit`, or `stop` and a new search
            board.push(played.move)
            others = (move for move in board.legal_moves if move != played.ponder)
            board.push(played.ponder if is_expected and played.ponder else next(others))
            played = engine.play(board, clock, ponder=True, info=chess.engine.INFO_ALL)
            assert played.move in board.legal_moves
        only = [chess.Move.from_uci("g2g4")]
        assert [engine.play(chess.Board(), clock, root_moves=only).move] == only
        engine.ping()
        engine.quit()
        assert engine.returncode.result() == 0


def test_a_real_client_gets_several_lines_with_their_chances_and_chooses_the_search():
    board, limit = chess.Board(), chess.engine.Limit(nodes=3_000)
    with chess.engine.SimpleEngine.popen_uci(PROGRAM, timeout=PATIENCE) as engine:
        for net, search, kind in [
            ("champion", "auto", Selective),
            ("material", "auto", Selective),
            ("champion", "alpha-beta", AlphaBeta),
        ]:
            engine.configure({"EvalFile": net, "Search": search, "UCI_ShowWDL": True})
            lines = engine.analyse(board, limit, multipv=3)
            found = kind(load_evaluator(net)).search(board.fen(), nodes=3_000, lines=3)
            for line, expected in zip(lines, (found, *found.others), strict=True):
                assert tuple(map(str, line["pv"])) == expected.pv
                assert line["score"].white().score() == expected.centipawns
                assert line["wdl"].white().total() == 1000


@pytest.mark.parametrize(
    ("fen", "chances"),
    [
        (MATE_IN_ONE, "1000 0 0"),
        ("7k/8/6K1/8/8/8/8/R7 b - - 0 1", "0 0 1000"),
        ("7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", "0 1000 0"),
    ],
)
def test_a_certain_result_has_all_the_chances(talk, fen, chances):
    heard = talk("setoption name UCI_ShowWDL value true", f"position fen {fen}", "go depth 3")
    assert f" wdl {chances} " in heard[-2]


def test_the_only_move_is_played_at_once_on_a_clock(talk):
    heard = talk("position fen 7k/7p/8/8/8/8/5PP1/1r4K1 w", "go wtime 1e9")
    assert heard[-2].startswith("info depth 1 ")


def test_limits_are_kept_and_reported(talk):
    heard = talk("setoption name hash value 1", "go depth 3", "go nodes 777", "go movetime 20")
    ends = [index for index, line in enumerate(heard) if line.startswith("bestmove")]
    assert [line.split()[2] for line in heard[: ends[0]]] == ["1", "2", "3"]
    assert " nodes 777 nps " in heard[ends[1] - 1]
    assert [heard[end - 1].split(" pv ")[1][:4] for end in ends] == [heard[e][9:] for e in ends]
    assert len(ends) == 3


def test_infinite_answers_isready_and_holds_even_a_mate_until_stop(talk):
    with conversation(talk) as (send, hear):
        for position in "startpos", f"fen {MATE_IN_ONE}":
            send(f"position {position}")
            send("go infinite")
            hear("info depth 4")
            send("ponderhit")
            send("isready")
            hear("readyok")
            send("stop")
            last = hear("bestmove")
    assert last == "bestmove a1a8"


@each_search
@pytest.mark.parametrize("ending", ["ponderhit", "stop"])
@pytest.mark.parametrize("limit", ["wtime 0", "depth 1", "mate 1", ""])
def test_pondering_holds_its_move_until_it_is_told(talk, kind, limit, ending):
    with conversation(talk, kind=kind) as (send, hear):
        send(f"go ponder {limit}")
        hear("info depth 1" if limit.endswith("1") else "info depth 3")
        send("isready")
        hear("readyok")
        send(ending)
        assert chess.Board().parse_uci(hear("bestmove").removeprefix("bestmove "))


def test_after_ponderhit_the_search_goes_on_to_its_limit(talk):
    heard = talk("setoption name Ponder value true", "go ponder depth 5", "ponderhit")
    assert heard[-2].startswith("info depth 5")
    assert heard[-1] == "bestmove {} ponder {}".format(*heard[-2].split(" pv ")[1].split())


@pytest.mark.parametrize("first", ["go", "go infinite", "go ponder wtime 1e9"])
def test_a_go_ends_a_search_that_would_never_give_way(talk, first):
    with conversation(talk) as (send, hear):
        send(first)
        hear("info depth 2")
        send("go depth 1 searchmoves h2h3")
        hear("bestmove")
        assert hear("bestmove") == "bestmove h2h3"


@each_search
def test_go_mate_finds_a_mate_and_ends_without_one(talk, kind):
    heard = talk("go mate 2", "position fen 7k/8/5K2/8/8/8/8/R7 w", "go mate 2", kind=kind)
    assert chess.Board().parse_uci(moves_in(heard)[0])
    assert " score mate 2 " in heard[-2]


def test_move_overhead_comes_off_the_time_for_a_move(talk):
    allowed = []

    class Watched(AlphaBeta):
        def search(self, fen, moves, *, seconds=None, **_):
            allowed.append(seconds)
            return super().search(fen, moves, nodes=1)

    talk("go wtime 40000", "setoption name Move Overhead value 300", "go wtime 40000", kind=Watched)
    assert allowed[1:] == pytest.approx([4 * 0.98, 4 * 0.7])


@each_search
@pytest.mark.parametrize("line", ["go depth 99", "go movetime 1e9", "go mate 30", "go nodes 1e12"])
def test_a_long_search_ends_with_its_input_and_says_so(talk, monkeypatch, kind, line):
    monkeypatch.setattr(request, "_SECONDS_AFTER_INPUT", 0.002)
    heard = talk("setoption name Hash value 64", line, kind=kind)
    assert "cut short" in heard[-2]
    assert chess.Board().parse_uci(*moves_in(heard))


def test_perft_outlasts_quit_but_not_stop_or_its_input(talk, monkeypatch):
    ending = "position fen 8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -"
    assert talk(ending, "go perft 6", "quit")[-1].endswith("Nodes searched: 11030083")
    assert "cut short" in talk("go perft 20", "stop")[-1]
    monkeypatch.setattr(request, "_SECONDS_AFTER_INPUT", 0.002)
    assert "cut short" in talk("go perft 20")[-1]


def test_it_ends_with_its_output_though_it_has_nothing_to_write():
    pipe = subprocess.PIPE
    with subprocess.Popen(COMMAND, stdin=pipe, stdout=pipe, stderr=pipe) as process:
        process.stdout.close()
        assert process.wait(PATIENCE) == 0
        assert process.stderr.read() == b""


@pytest.mark.parametrize("ending", [["stop"], ["quit"], []])
@pytest.mark.parametrize("line", ["go infinite", "go ponder wtime 1e9"])
def test_a_search_without_a_limit_ends_with_its_input(talk, line, ending):
    assert talk(line, *ending)[-1].startswith("bestmove")


def test_uci_is_answered_while_the_engine_loads(talk, material):
    answered = threading.Event()

    def load(_):
        assert answered.wait(PATIENCE)
        return material

    def say(line):
        if line == "uciok":
            answered.set()

    talk(["uci"], say=say, load=load)


def test_nothing_is_compiled_or_loaded_on_the_clock():
    program = """if True:
        from numba.core import event
        from chesseval.cli.uci import main

        class Tell(event.Listener):
            def on_start(self, _): print("compiling", flush=True)
            def on_end(self, _): pass

        event.register("numba:compiler_lock", Tell())
        main()
    """
    script = "isready\nsetoption name MultiPV value 2\ngo wtime 99\ngo mate 2\n"
    run = subprocess.run(
        [sys.executable, "-c", program], input=script.encode(), capture_output=True
    )
    before, after = run.stdout.split(b"readyok")
    assert b"compiling" in before
    assert b"bestmove" in after
    assert b"compiling" not in after


def test_the_command_starts_without_numba_or_numpy():
    script = "import sys, chesseval.cli.uci; sys.exit(len({'numba', 'numpy'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    "line",
    [
        "hello",
        "position",
        "position fen",
        "position fen 8/8/8/8/8/8/8/8 w - - 0 1",
        "position fen 4k3/4R3/8/8/8/8/8/4K3 w - - 0 1",
        "position startpos e2e4",
        "position startpos moves e2e5",
        "position startpos moves 0000",
        "go depth",
        "go nodes many",
        "go depth 1 searchmoves e2e5",
        "go perft 0",
        "go perft 100000",
        "setoption",
        "setoption name Hash",
        "setoption name Hash value 0",
        "setoption name Hash value nan",
        "setoption name Ponder value maybe",
        "setoption name MultiPV value 0",
        "setoption name Search value minimax",
        "setoption name Contempt value 2",
        "setoption name EvalFile value " + 5000 * "x",
    ],
    ids=lambda line: line[:50],
)
def test_a_bad_line_gets_an_info_string_and_play_goes_on(talk, line):
    heard = talk(line, "position startpos moves f2f3 e7e5 g2g4", "go depth 1")
    assert heard[0].startswith("info string ")
    assert heard[-1] == "bestmove d8h4"


def test_after_a_refused_position_go_names_the_one_that_it_searches(talk):
    heard = talk(f"position fen {MATE_IN_ONE}", "position startpos moves e2e5", "go depth 1")
    assert heard[1].endswith(f"was refused, so this search is of {MATE_IN_ONE}")
    assert heard[-1] == "bestmove a1a8"


def test_eval_file_chooses_the_network_and_a_bad_one_changes_nothing(talk, tmp_path):
    path = tmp_path / "my  value net.npz"
    path.write_bytes(network_path("dense_64").read_bytes())
    script = []
    for net in path, __file__, "<empty>":
        script += [f"setoption name EvalFile value {net}\r\n", "setoption name Hash value 2"]
        script.append("go depth 2")
    heard = talk(*script)
    scores = [int(line.split()[5]) for line in heard if line.startswith("info depth 2")]
    expected = AlphaBeta(load_evaluator("dense_64")).search(chess.STARTING_FEN, depth=2).centipawns
    assert expected != 0
    assert scores == [expected, expected, 0]
    assert sum("EvalFile was refused, so my value net plays" in line for line in heard) == 2


def test_a_network_that_fails_in_a_search_still_leaves_a_legal_move(talk):
    def score(board):
        if board["fullmove"] > 5:
            raise ChessevalError("worn out")
        return 0

    board, frail = chess.Board("7k/7p/8/8/8/8/7P/7K w - - 0 9"), CallbackEvaluator("frail", score)
    heard = talk(position_of(board), "go depth 1", load=lambda _: frail)
    assert heard[0] == "info string the search failed: worn out"
    assert board.parse_uci(*moves_in(heard))


def test_an_option_without_effect_says_so(talk):
    assert talk("setoption name Threads value 4") == ["info string Threads has no effect"]


def test_a_mated_position_has_no_move(talk):
    heard = talk("position startpos moves f2f3 e7e5 g2g4 d8h4", "go depth 5")
    assert heard[0].startswith("info depth 0 score mate 0")
    assert heard[1:] == ["bestmove 0000"]


@pytest.mark.parametrize("flags", [[], ["--mcts"]])
def test_a_real_client_plays_and_analyses(flags):
    board, clock = chess.Board(), chess.engine.Limit(white_clock=1, black_clock=1)
    with chess.engine.SimpleEngine.popen_uci(
        [*COMMAND, "material", *flags], timeout=PATIENCE
    ) as engine:
        engine.configure({"Hash": 4})
        for _ in range(4):
            board.push(engine.play(board, clock).move)
        info = engine.analyse(chess.Board("7k/8/5K2/8/8/8/8/R7 w"), chess.engine.Limit(nodes=9999))
        engine.quit()
        assert engine.returncode.result() == 0
    assert info["score"].white() == chess.engine.Mate(2)
    assert len(info["pv"]) == 3


def test_windows_line_ends_and_stray_bytes_do_no_harm():
    script = b"\xef\xbb\xbfuci\r\n\xff\x00\r\n\r\n go \t nodes 10\r\n"
    run = subprocess.run([*COMMAND, "material"], input=script, capture_output=True, check=True)
    assert b"uciok\ninfo string unknown command" in run.stdout
    assert b"bestmove" in run.stdout


def test_a_missing_network_ends_it_though_the_input_stays_open():
    pipe = subprocess.PIPE
    with subprocess.Popen([*PROGRAM, "absent.npz"], stdin=pipe, stderr=pipe, text=True) as process:
        assert process.wait(PATIENCE) == 1
        assert process.stderr.read().startswith("Error: 'absent.npz' is neither")
