# Every setting of the study. docs/parameters.md explains each key.

profile: showcase

# Where things are on this machine, and how the work is spread.
machine:
  corpus_folder: corpora  # your local copies of the corpora and opening books
  store: .store           # finished trainings and games
  workers: null           # null: one to a core
  scheduler: null         # a Dask scheduler, such as tcp://HOST:8786
  stockfish: null         # null: found on PATH, in /usr/games or in .tools

profiles:
  quick:  # every stage, tiny, on synthetic games: minutes
    corpus: synthetic
    engine_corpus: synthetic_long
    training_games: null
    training_positions: 4000
    validation_games: null
    validation_positions: 2000
    seeds: 2
    only: []
    games: 20
    nodes: 300
    shipped_nodes: 5000
    book: null
    ladder: standard
    link_games: 12
  laptop:  # every variant on real games: hours
    corpus: lichess
    engine_corpus: tcec
    training_games: null
    training_positions: 400000
    validation_games: null
    validation_positions: 100000
    seeds: 3
    only: []
    games: 100
    nodes: 1000
    shipped_nodes: null
    book: null
    ladder: standard
    link_games: 400
  paper:  # the dissertation's own numbers: for a GPU and a cluster
    corpus: lichess
    engine_corpus: tcec
    training_games: 429000
    training_positions: null
    validation_games: 58500
    validation_positions: null
    seeds: 3
    only: []
    games: 500
    nodes: 50000
    shipped_nodes: null
    book: null
    ladder: dissertation
    link_games: 0
  showcase:  # one network trained as in `paper`, with fewer games: makes the shipped dense_64
    corpus: lichess
    engine_corpus: tcec
    training_games: 429000
    training_positions: null
    validation_games: 58500
    validation_positions: null
    seeds: 1
    only: [dense_64, material, majority]
    games: 100
    nodes: 50000
    shipped_nodes: null
    book: null
    ladder: dissertation
    link_games: 0

# Files under machine.corpus_folder that match `paths` win. Otherwise `urls` are downloaded.
corpora:
  synthetic:
    embedded: true
  synthetic_long:
    embedded: true
    selection: {min_plies: 160}  # stands in for engine games, which are long and often drawn
  lichess:
    paths: ["lichess_db_standard_rated_2013-0[1-4].pgn*", "lichess_[1-4].pgn*"]
    urls:
      - https://database.lichess.org/standard/lichess_db_standard_rated_2013-01.pgn.zst
      - https://database.lichess.org/standard/lichess_db_standard_rated_2013-02.pgn.zst
      - https://database.lichess.org/standard/lichess_db_standard_rated_2013-03.pgn.zst
      - https://database.lichess.org/standard/lichess_db_standard_rated_2013-04.pgn.zst
    selection: {max_games: 500000}
  tcec:
    paths: ["tcec*", "TCEC*"]
    urls:
      - https://github.com/TCEC-Chess/tcecgames/releases/download/S29-final/TCEC-all-in-one-compact.zip

# Opponents, weakest first. Level 1800 at 50,000 nodes is rated 1800 and anchors the rest.
ladders:
  standard:
    - {level: 1350, nodes: 200, random_share: 0.55}
    - {level: 1350, nodes: 200, random_share: 0.32}
    - {level: 1350, nodes: 200, random_share: 0.14}
    - {level: 1350, nodes: 1000}
    - {level: 1600, nodes: 2000}
    - {level: 1700, nodes: 3000}
    - {level: 1800, nodes: 50000}
    - {level: null, nodes: 1000}
    - {level: null, nodes: 2300}
    - {level: null, nodes: 5000}
  dissertation:
    - {level: 1800, nodes: 50000}

scoring:
  held_out: 0.12     # the share of games kept for validation
  draw_window: 0.01  # the use case predicts a draw when |P(win) - P(loss)| is below this
  metrics: {}        # your own, as  name: module:function

matches:
  seed: 1
  adjudication: false

analysis:
  alpha: 0.1          # the dissertation's significance level
  negligible_elo: 50  # a difference known to be smaller than this counts as none

# Table 2.1. Each variant below says only how it differs from this.
baseline:
  encoding: one_hot
  embedding: null
  body: conv2d
  depth: 3
  width: 32
  pooling: true
  head: [64]
  activation: relu
  body_dropout: 0.5
  head_dropout: 0.5
  batch_norm: false
  loss: categorical_crossentropy
  optimizer: adadelta
  learning_rate: 1.0
  batch_size: 256
  epochs: 5

chapter2:  # the baseline and its calibration
  tcec: {corpus: engine}
  transfer: {corpus: engine, start_from: baseline}
  transfer_one_epoch: {corpus: engine, start_from: baseline, epochs: 1}
  transfer_no_draws: {corpus: engine, start_from: baseline, draws: false}
  logistic: {body: dense, depth: 0, head: [], body_dropout: 0, head_dropout: 0}

chapter3:  # data
  dense_input: {embedding: [12, 8, 8]}
  sparse_input: {head: [768, 64]}
  manual_2x8x8: {encoding: ranks, pooling: false}
  manual_1x8x8: {encoding: signed_ranks, pooling: false}
  embedding_2x8x8: {embedding: [2, 8, 8], pooling: false}
  embedding_1x8x8: {embedding: [1, 8, 8], pooling: false}
  less_chess: {game_share: 0.5}            # 214,500 of 429,000 games
  even_less_chess: {game_share: 0.272727}  # 117,000
  almost_no_chess: {game_share: 0.136364}  # 58,500
  no_draws: {draws: false}

chapter4:  # anatomy
  conv_depth_1: {depth: 1}
  conv_depth_2: {depth: 2}
  conv_depth_4: {depth: 4}
  conv_depth_5: {depth: 5}
  conv_width_8: {width: 8}
  conv_width_16: {width: 16}
  conv_width_48: {width: 48}
  conv_width_64: {width: 64}
  conv_3d: {body: conv3d, pooling: false}
  dense_768: {body: dense, width: 768, node_shares: [1, 0.1]}
  dense_384: {body: dense, width: 384, node_shares: [1, 0.1]}
  dense_192: {body: dense, width: 192, node_shares: [1, 0.1]}
  dense_64: {body: dense, width: 64, node_shares: [1, 0.1]}

chapter5:  # fitting
  sigmoid: {activation: sigmoid}
  leaky_relu: {activation: leaky_relu}
  epochs_1: {epochs: 1}
  epochs_10: {epochs: 10}
  batch_128: {batch_size: 128}
  batch_512: {batch_size: 512}
  batch_1024: {batch_size: 1024}
  some_dropout: {body_dropout: 0}
  no_dropout: {body_dropout: 0, head_dropout: 0}
  batch_norm: {batch_norm: true}
