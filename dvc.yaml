# The stages in order. Each runs one notebook and leaves, in reports/<profile>/, the executed
# notebook, its page, and a folder of tables, figures and records. DVC decides which stages run;
# inside a stage, the run store decides which trainings and games are new.

vars:
  # The addition to PATH lets `.venv/bin/dvc repro` work without activating anything.
  # Inside the quotes, tcsh would read the colon as a modifier of the variable.
  - chesseval: env PATH="$PATH":.venv/bin chesseval
  - {studies: {}, experiments: {}}  # params.yaml may add some.

# For `dvc plots show` and `dvc plots diff`. The template is in .dvc/plots.
plots:
  - chapter2_learning_curves:
      <<: &curves {template: seeds, x: epoch, x_label: Epoch, y_label: Validation log loss (nats)}
      y: {"reports/${profile}/chapter2/curves.csv": validation_log_loss}
  - chapter2_accuracy_against_elo:
      <<: &players {template: seeds, x: validation_accuracy, x_label: Validation accuracy, y_label: Elo}
      y: {"reports/${profile}/chapter2/players.csv": elo}
  - chapter3_learning_curves:
      <<: *curves
      y: {"reports/${profile}/chapter3/curves.csv": validation_log_loss}
  - chapter3_accuracy_against_elo:
      <<: *players
      y: {"reports/${profile}/chapter3/players.csv": elo}
  - chapter4_learning_curves:
      <<: *curves
      y: {"reports/${profile}/chapter4/curves.csv": validation_log_loss}
  - chapter4_accuracy_against_elo:
      <<: *players
      y: {"reports/${profile}/chapter4/players.csv": elo}
  - chapter5_learning_curves:
      <<: *curves
      y: {"reports/${profile}/chapter5/curves.csv": validation_log_loss}
  - chapter5_accuracy_against_elo:
      <<: *players
      y: {"reports/${profile}/chapter5/players.csv": elo}

stages:
  check:
    desc: Checking params.yaml
    cmd: ${chesseval} check
    # It also notes what DVC cannot see: the packages, and Stockfish, corpora and code anywhere.
    always_changed: true
    outs:
      - reports/${profile}/checked.txt: {cache: false}
      - reports/${profile}/inputs: {cache: false}

  data:
    desc: Reading the games
    cmd: ${chesseval} run notebooks/data.ipynb
    params: ["profiles.${profile}", corpora, scoring.held_out, chapter2, analysis.alpha]
    deps:
      - notebooks/data.ipynb
      - reports/${profile}/checked.txt
      - reports/${profile}/inputs/corpora.json
      - reports/${profile}/inputs/stockfish.json
      - src/chesseval/runs
      - src/chesseval/rules
      - src/chesseval/data
      - src/chesseval/study
      - src/chesseval/report
      - src/chesseval/studies/dissertation
    outs:
      - reports/${profile}/data.ipynb
      - reports/${profile}/data.html
      - reports/${profile}/data

  ladder:
    desc: Rating the opponents
    cmd: ${chesseval} run notebooks/ladder.ipynb
    params: ["profiles.${profile}", ladders, matches, analysis.alpha]
    deps:
      - notebooks/ladder.ipynb
      - reports/${profile}/checked.txt
      - reports/${profile}/inputs/book.json
      - reports/${profile}/inputs/stockfish.json
      - reports/${profile}/data/corpora.json
      - src/chesseval/runs
      - src/chesseval/rules
      - src/chesseval/inference
      - src/chesseval/engine
      - src/chesseval/arena
      - src/chesseval/stats
      - src/chesseval/study
      - src/chesseval/report
    outs:
      - reports/${profile}/ladder.ipynb
      - reports/${profile}/ladder.html
      - reports/${profile}/ladder

  train:
    foreach: [2, 3, 4, 5]
    do:
      desc: Training the networks of chapter ${item}
      cmd: ${chesseval} run notebooks/train.ipynb --chapter ${item}
      # Matches count too: a restored network is trained only if it has to play new games.
      params: &networks
        ["profiles.${profile}", baseline, "chapter${item}", scoring, ladders, matches, analysis.alpha]
      deps:
        - notebooks/train.ipynb
        - reports/${profile}/checked.txt
        - reports/${profile}/inputs/book.json
        - reports/${profile}/inputs/stockfish.json
        - reports/${profile}/inputs/plugins.json
        - reports/${profile}/data/corpora.json
        - src/chesseval/runs
        - src/chesseval/rules
        - src/chesseval/data
        - src/chesseval/inference
        - src/chesseval/networks
        - src/chesseval/arena/static_evaluation.py
        - src/chesseval/stats/clustering.py
        - src/chesseval/study
        - src/chesseval/report/pages
      outs:
        - reports/${profile}/train${item}.ipynb
        - reports/${profile}/train${item}.html
        - reports/${profile}/train${item}

  play:
    foreach: [2, 3, 4, 5]
    do:
      desc: Playing the matches of chapter ${item}
      cmd: ${chesseval} run notebooks/play.ipynb --chapter ${item}
      params: *networks
      deps:
        - notebooks/play.ipynb
        - reports/${profile}/checked.txt
        - reports/${profile}/inputs/book.json
        - reports/${profile}/inputs/stockfish.json
        - reports/${profile}/inputs/plugins.json
        - reports/${profile}/train${item}/networks.csv
        - reports/${profile}/ladder/games.csv
        - src/chesseval/runs
        - src/chesseval/rules
        - src/chesseval/data
        - src/chesseval/inference
        - src/chesseval/networks
        - src/chesseval/engine
        - src/chesseval/arena
        - src/chesseval/stats
        - src/chesseval/study
        - src/chesseval/report/pages
        - src/chesseval/report/games.py
      outs:
        - reports/${profile}/play${item}.ipynb
        - reports/${profile}/play${item}.html
        - reports/${profile}/play${item}

  chapter:
    foreach: [2, 3, 4, 5]
    do:
      desc: Writing chapter ${item}
      cmd: ${chesseval} run notebooks/chapter${item}.ipynb
      params: ["profiles.${profile}", baseline, "chapter${item}", scoring, ladders, analysis]
      deps:
        - notebooks/chapter${item}.ipynb
        - reports/${profile}/checked.txt
        - reports/${profile}/play${item}
        - src/chesseval/stats
        - src/chesseval/study
        - src/chesseval/report
        - src/chesseval/studies/dissertation
      outs:
        - reports/${profile}/chapter${item}.ipynb
        - reports/${profile}/chapter${item}.html
        - reports/${profile}/chapter${item}
      metrics:
        - reports/${profile}/chapter${item}.json

  conclusion:
    desc: Writing the conclusion
    cmd: ${chesseval} run notebooks/chapter6.ipynb
    params: &whole_study
      ["profiles.${profile}", baseline, chapter2, chapter3, chapter4, chapter5, scoring, ladders, analysis]
    deps:
      - notebooks/chapter6.ipynb
      - reports/${profile}/checked.txt
      - reports/${profile}/play2
      - reports/${profile}/play3
      - reports/${profile}/play4
      - reports/${profile}/play5
      - src/chesseval/engine  # for its games in the selective search
      - src/chesseval/stats
      - src/chesseval/study
      - src/chesseval/report
      - src/chesseval/studies/dissertation
    outs:
      - reports/${profile}/chapter6.ipynb
      - reports/${profile}/chapter6.html
      - reports/${profile}/chapter6
      - reports/${profile}/results.csv

  page:
    foreach: [appendix, index]
    do:
      desc: Writing the ${item}
      cmd: ${chesseval} run notebooks/${item}.ipynb
      params: *whole_study
      deps:
        - notebooks/${item}.ipynb
        - reports/${profile}/checked.txt
        - reports/${profile}/play2
        - reports/${profile}/play3
        - reports/${profile}/play4
        - reports/${profile}/play5
        - src/chesseval/stats
        - src/chesseval/study
        - src/chesseval/report
        - src/chesseval/studies/dissertation
      outs:
        - reports/${profile}/${item}.ipynb
        - reports/${profile}/${item}.html
        - reports/${profile}/${item}

  audit:
    desc: Auditing the dissertation's numbers
    cmd: ${chesseval} run notebooks/audit.ipynb
    deps:
      - notebooks/audit.ipynb
      - reports/${profile}/checked.txt
      - src/chesseval/stats
      - src/chesseval/report
      - src/chesseval/studies/dissertation
    outs:
      - reports/${profile}/audit.ipynb
      - reports/${profile}/audit.html
      - reports/${profile}/audit

  label:
    desc: Labelling positions with Stockfish
    cmd: ${chesseval} label
    params: [corpora]
    deps:
      - reports/${profile}/checked.txt
      - reports/${profile}/inputs/labels.json
      - reports/${profile}/inputs/stockfish.json
      - src/chesseval/runs
      - src/chesseval/rules
      - src/chesseval/data
      - src/chesseval/arena
      - src/chesseval/study
    outs:
      - reports/${profile}/labels.json

  companion:
    foreach: [regression, texel, alphavile, triplets]
    do:
      desc: Running a companion study
      cmd: ${chesseval} run notebooks/${item}.ipynb
      params:
        ["profiles.${profile}", "${item}", corpora, scoring.held_out, ladders, matches, analysis]
      deps:
        - notebooks/${item}.ipynb
        - reports/${profile}/checked.txt
        - reports/${profile}/inputs/${item}.json
        - reports/${profile}/inputs/book.json
        - reports/${profile}/inputs/stockfish.json
        - reports/${profile}/inputs/corpora.json
        - reports/${profile}/ladder/games.csv
        - src/chesseval/runs
        - src/chesseval/rules
        - src/chesseval/data
        - src/chesseval/inference
        - src/chesseval/networks
        - src/chesseval/engine
        - src/chesseval/arena
        - src/chesseval/stats
        - src/chesseval/study
        - src/chesseval/report
        - src/chesseval/studies/${item}
      outs:
        - reports/${profile}/${item}.ipynb
        - reports/${profile}/${item}.html
        - reports/${profile}/${item}

  study:
    foreach: ${studies}
    do:
      desc: Running a study of your own
      cmd: ${chesseval} run notebooks/${key}.ipynb
      params:
        ["profiles.${profile}", "studies.${key}", corpora, scoring.held_out, ladders, matches, analysis]
      deps:
        - notebooks/${key}.ipynb
        - reports/${profile}/checked.txt
        - reports/${profile}/inputs/${key}.json
        - reports/${profile}/inputs/book.json
        - reports/${profile}/inputs/stockfish.json
        - reports/${profile}/inputs/corpora.json
        - reports/${profile}/ladder/games.csv
        - src/chesseval/runs
        - src/chesseval/rules
        - src/chesseval/data
        - src/chesseval/inference
        - src/chesseval/networks
        - src/chesseval/engine
        - src/chesseval/arena
        - src/chesseval/stats
        - src/chesseval/study
        - src/chesseval/report
        - src/chesseval/studies/${key}
      outs:
        - reports/${profile}/${key}.ipynb
        - reports/${profile}/${key}.html
        - reports/${profile}/${key}

  experiment:
    foreach: ${experiments}
    do:
      desc: Running an experiment
      cmd:
        - ${chesseval} estimate ${key}
        - ${chesseval} run notebooks/${key}.ipynb
      params:
        ["profiles.${profile}", "experiments.${key}", baseline, chapter2, chapter3, chapter4, chapter5,
         comparison,  # for its puzzles
         corpora, scoring, ladders, matches, analysis]
      deps:
        - notebooks/${key}.ipynb
        - reports/${profile}/checked.txt
        - reports/${profile}/inputs/experiment-${key}.json
        - reports/${profile}/inputs/book.json
        - reports/${profile}/inputs/stockfish.json
        - reports/${profile}/inputs/corpora.json
        - reports/${profile}/inputs/plugins.json
        - reports/${profile}/ladder/games.csv
        - src/chesseval/runs
        - src/chesseval/rules
        - src/chesseval/data
        - src/chesseval/inference
        - src/chesseval/networks
        - src/chesseval/engine
        - src/chesseval/arena
        - src/chesseval/stats
        - src/chesseval/study
        - src/chesseval/report
        - src/chesseval/studies
      outs:
        - reports/${profile}/${key}.ipynb
        - reports/${profile}/${key}.html
        - reports/${profile}/${key}

  comparison:
    desc: Comparing all evaluators
    cmd: ${chesseval} run notebooks/comparison.ipynb
    params:
      ["profiles.${profile}", comparison, baseline, chapter2, chapter3, chapter4, chapter5,
       regression, alphavile,  # for their `entrants`
       corpora, scoring.held_out, ladders, matches, analysis]
    deps:
      - notebooks/comparison.ipynb
      - reports/${profile}/checked.txt
      - reports/${profile}/inputs/comparison.json
      - reports/${profile}/inputs/book.json
      - reports/${profile}/inputs/stockfish.json
      - reports/${profile}/inputs/corpora.json
      - reports/${profile}/inputs/plugins.json
      - reports/${profile}/ladder/games.csv
      - reports/${profile}/regression/records
      - reports/${profile}/texel/records
      - reports/${profile}/alphavile/records
      - reports/${profile}/triplets/records
      - reports/${profile}/champion/records
      - src/chesseval/runs
      - src/chesseval/rules
      - src/chesseval/data
      - src/chesseval/inference
      - src/chesseval/networks
      - src/chesseval/engine
      - src/chesseval/arena
      - src/chesseval/stats
      - src/chesseval/study
      - src/chesseval/report
      - src/chesseval/studies
    outs:
      - reports/${profile}/comparison.ipynb
      - reports/${profile}/comparison.html
      - reports/${profile}/comparison

  champion:
    desc: Training and rating the champion
    cmd: ${chesseval} run notebooks/champion.ipynb
    params: &last_chapter
      ["profiles.${profile}", beyond, comparison, corpora, scoring.held_out, ladders, matches, analysis]
    deps:
      - notebooks/champion.ipynb
      - reports/${profile}/checked.txt
      - reports/${profile}/inputs/beyond.json
      - reports/${profile}/inputs/book.json
      - reports/${profile}/inputs/stockfish.json
      - reports/${profile}/inputs/corpora.json
      - reports/${profile}/inputs/plugins.json
      - reports/${profile}/labels.json
      - reports/${profile}/ladder/games.csv
      - src/chesseval/runs
      - src/chesseval/rules
      - src/chesseval/data
      - src/chesseval/inference
      - src/chesseval/networks
      - src/chesseval/engine
      - src/chesseval/arena
      - src/chesseval/stats
      - src/chesseval/study
      - src/chesseval/report
      - src/chesseval/studies/beyond
      - src/chesseval/studies/comparison
      - src/chesseval/studies/dissertation
    outs:
      - reports/${profile}/champion.ipynb
      - reports/${profile}/champion.html
      - reports/${profile}/champion

  beyond:
    desc: Running the last chapter
    cmd: ${chesseval} run notebooks/beyond.ipynb
    params: *last_chapter
    deps:
      - notebooks/beyond.ipynb
      - reports/${profile}/checked.txt
      - reports/${profile}/inputs/beyond.json
      - reports/${profile}/inputs/book.json
      - reports/${profile}/inputs/stockfish.json
      - reports/${profile}/inputs/corpora.json
      - reports/${profile}/inputs/plugins.json
      - reports/${profile}/champion/records
      - reports/${profile}/ladder/games.csv
      - src/chesseval/runs
      - src/chesseval/rules
      - src/chesseval/data
      - src/chesseval/inference
      - src/chesseval/networks
      - src/chesseval/engine
      - src/chesseval/arena
      - src/chesseval/stats
      - src/chesseval/study
      - src/chesseval/report
      - src/chesseval/studies/beyond
      - src/chesseval/studies/comparison
    outs:
      - reports/${profile}/beyond.ipynb
      - reports/${profile}/beyond.html
      - reports/${profile}/beyond
