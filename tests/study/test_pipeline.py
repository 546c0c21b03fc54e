"""One tiny study of two variants, run by the real DVC, and then changed as a user would."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from contextlib import chdir
from html import unescape
from pathlib import Path

import chess.pgn
import nbformat
import pandas as pd
import pytest
from click.testing import CliRunner

from chesseval.cli import main
from chesseval.errors import ChessevalError
from chesseval.report.publishing import publish
from chesseval.report.restoring import restore
from chesseval.report.shrinking import without_move_numbers
from chesseval.study.params import read_yaml
from chesseval.study.records import read_games
from chesseval.study.scaffold import write_study
from chesseval.study.sections import sections
from chesseval.study.study import Study
from chesseval.study.verification import verify

FIXED_COLUMNS = [
    "variant", "seed", "chapter", "parameters", "train_positions", "epochs", "validation_accuracy",
    "validation_log_loss", "nodes", "games", "wins", "draws", "losses",
    "elo", "elo_low", "elo_high",
]  # fmt: skip


def run(folder, *command, succeeds=True):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout + done.stderr


def chesseval(folder, *arguments, succeeds=True):
    with chdir(folder):
        done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert (done.exit_code == 0) == succeeds, done.output
    return done.output


def stages_run(output):
    return re.findall(r"Running stage '(\S+)'", output)


def units(folder, kind):
    return {path.name for path in (folder / ".store" / kind).glob("*/*")}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, tiny, change):
    folder = tmp_path_factory.mktemp("pipeline") / "my study"
    write_study(folder)
    params = read_yaml(tiny(folder))
    # DVC parses the file several times for each stage, so it keeps only what this run uses.
    shorter = {name: {"paper": None} for name in sections() if name in params}
    shorter["profiles"] = {"tiny": params["profiles"]["tiny"], "full": {"like": "tiny"}}
    shorter["experiments"] = {"late_checkpoints": params["experiments"]["late_checkpoints"]}
    shorter["corpora"] = {"few": params["corpora"]["few"]}
    metrics = {"brier": "custom.metrics:brier_score"}
    change(folder, shorter | {"machine.workers": 1, "scoring.metrics": metrics})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        patch.setenv("DVC_SITE_CACHE_DIR", str(folder.parent / "dvc"))
        (folder.parent / "said.txt").write_text(run(folder, "chesseval", "study"))
        yield folder


def test_the_run_counts_its_stages_and_ends_with_the_page_to_open(folder):
    said = (folder.parent / "said.txt").read_text()
    numbers = re.findall(r"(?m)^Stage (\d+) of (\d+): ", said)
    stages = read_yaml(folder / "dvc.lock")["stages"]
    assert numbers == [(str(n + 1), str(len(stages))) for n in range(len(stages))]
    assert "Training the networks of chapter 4 (train@4)" in said
    page = re.escape((folder / "reports/tiny/index.html").as_uri())
    assert re.search(rf"are synthetic.*\n\n.*{page}\n.*reports/published/index.html", said)


def test_results_have_a_row_to_a_variant_seed_and_node_limit(folder):
    results = pd.read_csv(folder / "reports/tiny/results.csv")
    assert results[FIXED_COLUMNS].notna().all(axis=None)
    assert sorted(results[["variant", "seed", "nodes"]].itertuples(index=False, name=None)) == [
        ("baseline", 1, 100), ("baseline", 2, 100), ("dense_64", 1, 10), ("dense_64", 1, 100),
        ("dense_64", 2, 10), ("dense_64", 2, 100), ("material", 1, 100),
    ]  # fmt: skip
    assert (results.wins + results.draws + results.losses == 4).all()
    assert ((results.elo_low < results.elo) & (results.elo < results.elo_high)).all()
    assert len(units(folder, "training")) == 4  # All chapters share the baseline.


def test_the_saved_games_are_legal_and_give_the_counted_wins(folder):
    wins = 0
    with (folder / "reports/tiny/play2/games.pgn").open() as file:
        while game := chess.pgn.read_game(file):
            assert not game.errors
            assert game.end().board().result(claim_draw=True) == game.headers["Result"]
            winner = {"1-0": "White", "0-1": "Black"}.get(game.headers["Result"])
            wins += game.headers.get(winner, "").startswith(("baseline", "material"))
    assert wins == pd.read_csv(folder / "reports/tiny/results.csv").query("chapter == 2").wins.sum()


def test_every_page_states_its_scale_and_stands_alone(folder):
    pages = list((folder / "reports/tiny").glob("*.html"))
    assert len(pages) == 26
    for page in pages:
        html = page.read_text()
        assert "Profile tiny" in html or page.stem == "audit"  # It uses printed numbers alone.
        assert "<script" not in html
        assert not re.search(r"\bnan\b", re.sub(r"base64,[^\"]*", "", html)), page
        for link in re.findall(r'(?:href|src)="(?!data:|#)([^"]*)"', html):
            assert (page.parent / link).is_file(), (page, link)
        notebook = nbformat.read(page.with_suffix(".ipynb"), 4)
        assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    for file in (path for path in (folder / "reports").rglob("*") if path.is_file()):
        assert os.fsencode(folder.parent) not in file.read_bytes(), file


def test_a_figure_names_the_node_limit_of_the_printed_ratings(folder):
    text = unescape((folder / "reports/tiny/chapter4.html").read_text())
    for ours, theirs in ("100", "50,000"), ("10", "5,000"):
        assert f"players at {ours} nodes. The dissertation's players search {theirs}." in text


def test_a_second_run_does_nothing_and_can_be_published(folder):
    assert stages_run(run(folder, "dvc", "repro")) == ["check"]
    chesseval(folder, "publish")
    published = folder / "reports/published/tiny"
    assert {"index.html", "results.csv", "dvc.lock"} <= {path.name for path in published.iterdir()}
    assert json.loads((published / "provenance.json").read_text())["corpora"]["few"]["games"] == 300
    params = read_yaml(folder / "params.yaml")
    assert params.pop("machine") and read_yaml(published / "params.yaml") == params
    assert not list(published.glob("chapter3.[hi]*"))  # The run has none of its variants.
    assert 'src="chapter6/forest.svg"' in (published / "chapter6.html").read_text()


def test_a_stage_is_published_with_what_it_reads_and_joins_the_others(folder):
    published = folder / "reports/published/tiny"
    whole = published.rename(folder.parent / "whole")
    study = Study(root=folder)

    def stages():
        return set(json.loads((published / "provenance.json").read_text())["stages"])

    publish(study, ["play@4"])
    assert stages() == {"data", "ladder", "train@4", "play@4"}
    assert not (published / "chapter4.html").exists()
    assert "chapter4.html" not in (published / "data.html").read_text()
    games = read_games(folder / "reports/tiny/play4")
    games["pgn"] = games.pgn.map(without_move_numbers)
    assert read_games(published / "play4").equals(games)

    (published / "train4/networks.csv").write_text("from another run")
    with pytest.raises(ChessevalError, match="play@4 was made from another train4/networks"):
        publish(study, ["train@4"])
    own = [published / name for name in ("NOTES.md", "play4/mine.csv", "ladder/.mine.npz")]
    for file in own:
        file.write_text("mine")
    publish(study, ["chapter@4", "play@4"])
    assert [file.read_text() for file in own] == ["mine"] * 3
    assert stages() == {"data", "ladder", "train@4", "play@4", "chapter@4"}
    assert 'href="chapter4.html"' in (published / "data.html").read_text()
    shutil.rmtree(published)
    whole.rename(published)


def test_another_machine_goes_on_from_the_published_run(folder):
    other = folder.parent / "other"
    write_study(other)
    shutil.copyfile(folder / "params.yaml", other / "params.yaml")
    shutil.copytree(folder / "reports/published", other / "reports/published")
    (other / "reports/tiny").mkdir()
    (other / "reports/tiny/audit.html").write_text("mine")

    done = json.loads(chesseval(other, "restore", "tiny", "--json"))
    assert done["games"] == 2 * len(units(folder, "games"))
    for file in folder.glob(".store/games/*/*/games.json"):
        assert (other / file.relative_to(folder)).read_bytes() == file.read_bytes()
    assert "audit" not in done["stages"]
    assert (other / "reports/tiny/audit.html").read_text() == "mine"
    for name in ("play2/games.csv", "play2/games.pgn", "ladder/games.csv", "train2/receipts.json"):
        assert (other / f"reports/published/tiny/{name}.xz").exists()
        restored, made = (root / "reports/tiny" / name for root in (other, folder))
        shrink = without_move_numbers if made.suffix == ".pgn" else str
        assert restored.read_text() == shrink(made.read_text())
    again = restore(Study.published("tiny", other))
    assert (done["networks"], again.networks, again.games, again.stages) == (5, 0, 0, [])

    run(other, "dvc", "repro", "--single-item", "train@4", "play@4", "conclusion")
    results = "reports/tiny/results.csv"
    assert (other / results).read_bytes() == (folder / results).read_bytes()
    assert not units(other, "training")


def test_the_archive_holds_every_network_and_game(folder):
    chesseval(folder, "archive", "--out", "../run.tar.gz")
    with tarfile.open(folder.parent / "run.tar.gz") as archive:
        names = [Path(name) for name in archive.getnames()]
    assert Path("reports/tiny/results.csv") in names
    for kind, file in (("training", "network.npz"), ("games", "games.json")):
        assert {name.parent.name for name in names if name.name == file} == units(folder, kind)
    assert not any("corpus" in name.parts for name in names)


def test_a_published_network_is_made_again_and_a_wrong_figure_is_noticed(folder):
    file = folder / "reports/published/tiny/play4/networks.csv"
    networks = pd.read_csv(file)
    true = networks.query("variant == 'dense_64' and seed == 2").validation_accuracy.item()
    networks.assign(validation_accuracy=networks.validation_accuracy - 0.3).to_csv(
        file, index=False
    )
    found = verify(Study.published("tiny", folder), "dense_64", 2)
    accuracy, elo = found.checks.values()
    assert (accuracy.again, accuracy.agrees) == (pytest.approx(true), False)
    assert (elo.again, elo.agrees) == (pytest.approx(elo.published, abs=0.01), True)
    assert found.same_games


def test_another_stockfish_outdates_the_games(folder, tmp_path, stockfish, monkeypatch):
    newer = tmp_path / "stockfish"
    newer.write_text(
        f"#!/bin/sh\n'{stockfish.path}' | sed -u 's/name Stockfish .*/name Stockfish 98/'"
    )
    newer.chmod(0o755)
    monkeypatch.setenv("CHESSEVAL_STOCKFISH", str(newer))
    with pytest.raises(ChessevalError, match=r"\(data, ladder, train@2, .*play@2, .*beyond\)"):
        publish(Study(root=folder))


def test_changing_a_chapter_outdates_no_other_chapter(folder, change):
    change(folder, {"chapter4.dense_64.width": 16})
    refusal = chesseval(folder, "publish", succeeds=False)
    outdated = "train@4, play@4, chapter@4, conclusion, page@appendix, page@index"
    outdated += ", experiment@late_checkpoints, comparison"
    assert f"({outdated}): run `dvc repro` first" in refusal


def test_a_mistyped_key_stops_the_first_stage(folder, change):
    (folder / "params.yaml").unlink()  # DVC reads the project's own, whole.
    change(folder, {"chapter5.sigmoid.epoch": 1})
    output = run(folder, "chesseval", "study", "chapter@5", succeeds=False)
    assert re.findall(r"Stage .*\)", output) == ["Stage 1 of 6: Checking params.yaml (check)"]
    assert "chapter5.sigmoid.epoch: no such key. Did you mean epochs?" in output
    assert "Traceback" not in output
