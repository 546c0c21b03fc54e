# Every setting of the study. docs/parameters.md explains each key.

profile: full

profiles:
  quick:  # every stage, small, on synthetic games: minutes
    corpus: synthetic_blunders
    engine_corpus: synthetic_long
    training_games:
    training_positions: 16000
    validation_games:
    validation_positions: 3000
    seeds: 2
    one_seed: [tcec, transfer, transfer_no_draws, dense_input, sparse_input, embedding_1x8x8, less_chess, even_less_chess, no_draws, conv_depth_2, conv_depth_4, conv_depth_5, conv_width_8, 
        conv_width_16, conv_width_48, conv_width_64, conv_3d, dense_768, dense_384, sigmoid, leaky_relu, epochs_10, batch_128, batch_512, batch_1024, some_dropout, no_dropout, batch_norm] # The baseline and the cheapest variants show how much seeds differ.
    only: []
    games: 24
    nodes: 120
    shipped_nodes:
    book:
    ladder: standard
    link_games: 8
    companions: quick
  laptop:  # every variant on real games: hours
    corpus: lichess
    engine_corpus: tcec
    training_games:
    training_positions: 400000
    validation_games:
    validation_positions: 100000
    seeds: 3
    only: []
    games: 100
    nodes: 1000
    shipped_nodes:
    book:
    ladder: standard
    link_games: 400
    companions: laptop
  paper:  # the dissertation's own numbers: for a GPU and a cluster
    corpus: lichess
    engine_corpus: tcec
    training_games: 429000
    training_positions:
    validation_games: 58500
    validation_positions:
    seeds: 3
    only: []
    games: 500
    nodes: 50000
    shipped_nodes:
    book:
    ladder: dissertation
    link_games: 0
    companions: paper
  full:  # trained as in `paper`, with fewer nodes and seeds: days (docs/full.md)
    like: paper
    games: 600
    nodes: 5000
    ladder: standard
    late_checkpoints: true
    published_weights: true
    host_games: 150
    companions: full
    one_seed: [dense_input, sparse_input, less_chess, no_draws, conv_depth_2, conv_depth_4, conv_depth_5, conv_width_48, conv_width_64, conv_3d, dense_768, sigmoid, leaky_relu, epochs_10, batch_128, 
        batch_512, batch_1024, some_dropout, no_dropout, batch_norm] # Each takes over an hour to train.
    only: [baseline, dense_64, epochs_1, majority, material, stockfish, tcec, transfer, dense_input, sparse_input, embedding_1x8x8, manual_1x8x8, almost_no_chess, conv_depth_1, conv_depth_5, dense_768,
      sigmoid, batch_128, batch_1024, no_dropout, batch_norm, late_checkpoints, scaling, champion, alphavile, triplets]
  tutorial:  # a question of one's own, on more positions than `laptop`: hours
    like: laptop
    training_positions: 1500000
    games: 200
    late_checkpoints: true
    companions:
    only: [tutorial]
  showcase:  # one network trained as in `paper`, with fewer games
    corpus: lichess
    engine_corpus: tcec
    training_games: 429000
    training_positions:
    validation_games: 58500
    validation_positions:
    seeds: 1
    only: [dense_64, material, majority]
    games: 100
    nodes: 50000
    shipped_nodes:
    book:
    ladder: dissertation
    link_games: 0
    companions:

# Files under machine.corpus_folder that match `paths` win. `urls` that they lack are downloaded.
corpora:
  synthetic:
    embedded: true
  synthetic_blunders:  # Up to 40% of the moves are random. Such large leads are learnt in seconds.
    embedded: blunders
  synthetic_long:
    embedded: true
    selection: {min_plies: 160}  # stands in for engine games, which are long and often drawn
  synthetic_labelled:
    like: synthetic
    selection: {max_games: 300}
    labels: {depth: 1, quiet_only: true}
  lichess:
    paths: ['lichess_db_standard_rated_2013-0[1-4].pgn*', 'lichess_[1-4].pgn*']
    urls:
    - https://database.lichess.org/standard/lichess_db_standard_rated_2013-01.pgn.zst
    - https://database.lichess.org/standard/lichess_db_standard_rated_2013-02.pgn.zst
    - https://database.lichess.org/standard/lichess_db_standard_rated_2013-03.pgn.zst
    - https://database.lichess.org/standard/lichess_db_standard_rated_2013-04.pgn.zst
    selection: {max_games: 500000}
  tcec:
    paths: [tcec*, TCEC*]
    urls:
    - https://github.com/TCEC-Chess/tcecgames/releases/download/S29-final/TCEC-all-in-one-compact.zip
  lichess_evals:
    paths: [lichess_evals.pgn*, lichess_db_standard_rated_2019-04.pgn*]
    urls:
    - https://database.lichess.org/standard/lichess_db_standard_rated_2019-04.pgn.zst
    selection: {evals_only: true, max_games: 100000}
  masters:
    paths: [masters.pgn*, lichess_db_broadcast_*.pgn*]
    urls:  # games played over the board and relayed by Lichess, not all of them by masters
    - https://database.lichess.org/broadcast/lichess_db_broadcast_2024-01.pgn.zst
    - https://database.lichess.org/broadcast/lichess_db_broadcast_2025-11.pgn.zst
    - https://database.lichess.org/broadcast/lichess_db_broadcast_2026-03.pgn.zst
  # Equally many games, since a game gives one result however many positions it has.
  lichess_strong: {like: lichess_evals, selection: {evals_only: true, min_rating: 1900, max_games: 7500}}
  lichess_weak: {like: lichess_evals, selection: {evals_only: true, max_rating: 1500, max_games: 7500}}
  lichess_labelled: {like: lichess, selection: {max_games: 500000, sample: 0.3}, labels: {depth: 1, quiet_only: true}}
  lichess_sixteenth: {like: lichess, selection: {max_games: 30500, sample: 0.061}, labels: {depth: 1}} # as many training games as 1/16 of the dissertation's
  lichess_all_labelled: {like: lichess, labels: {depth: 1, quiet_only: true}}
  rapid_labelled: {like: lichess_evals, labels: {depth: 1, quiet_only: true}}
  masters_labelled: {like: masters, labels: {depth: 1, quiet_only: true}}
  own_labelled:  # positions that a network's play leads to, and people's does not
    like: lichess
    selection: {max_games: 20000}
    played_on: {network: laptop_champion, after_plies: 20, nodes: 200}
    labels: {depth: 1, quiet_only: true}
  tcec_labelled: {like: tcec, labels: {depth: 1, quiet_only: true}}

# Opponents, weakest first. Level 1800 at 50,000 nodes is rated 1800 and anchors the rest.
ladders:
  standard:
  - {level: 1350, nodes: 200, random_share: 0.8}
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
  - {level: null, nodes: 11000}
  dissertation:
  - {level: 1800, nodes: 50000}

scoring:
  held_out: 0.12       # the share of games kept for validation
  draw_window: 0.0008  # the use case predicts a draw when |P(win) - P(loss)| is below this
  metrics: {}          # your own, as  name: module:function

matches:
  seed: 1
  adjudication: false

analysis:
  alpha: 0.05         # a verdict rests on the 95% interval
  negligible_elo: 50  # a difference known to be smaller than this counts as none

# Table 2.1. Each variant below says only how it differs from this.
baseline:
  encoding: one_hot
  embedding:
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

# The companion studies. A profile's `companions` picks a scale: `paper` holds the source's own
# settings, and the others say how they differ from it. docs/companions.md explains each key.

regression:
  paper:
    corpus: lichess_evals
    samples: 310690
    tuning_share: 0.16
    test_share: 0.2
    learning_rate: 0.001  # the source names neither this nor its batch size: Keras's defaults
    batch_size: 32
    epochs: 100
    patience: 5
    games:
    networks:
      original: {kernels: [3, 3, 3, 2], filters: [8, 16, 32, 64]}
      wide: {filters: [32, 64, 128, 256]}
      deep: {kernels: [2, 2, 2, 2, 2, 2, 2], filters: [16, 16, 32, 32, 64, 64, 64]}
      dense_head: {head: [256, 256]}
      wide_more_data: {filters: [32, 64, 128, 256], data: 4}
      clipped: {clip: 10}
    entrants: [original, clipped]
  laptop:
    batch_size: 128
    epochs: 25
    networks:
      original: {}
      wide: {filters: [16, 32, 64, 128]}
      dense_head: {head: [256, 256]}
      clipped: {clip: 10}
  quick:
    corpus: synthetic
    samples: 8000
    batch_size: 128
    epochs: 6
    patience: 2
    games: 6
    networks:
      original: {}
      wide: {filters: [16, 32, 64, 128]}
    entrants: [original]

texel:
  paper:
    corpus: tcec  # stands in for the source's own quiet positions
    positions: 725000
    quiet_only: true
    swap_colours: true  # TCEC's openings favour White, which only the network could learn
    tuning: 0.08
    units: 4
    # The source gives none of the rest.
    other_units: [1, 2, 8, 16]
    l1: [0, 1.0e-6, 1.0e-5, 1.0e-4]
    learning_rate: 0.01
    batch_size: 2048
    epochs: 100
    match_games: 1000
    ladder_games: 500
  laptop:
    l1: [0, 1.0e-5, 1.0e-4]
    epochs: 15
    match_games: 800
    ladder_games: 200
  quick:
    corpus: synthetic
    positions: 12000
    other_units: []
    l1: [0, 1.0e-4]
    batch_size: 512
    epochs: 4
    match_games: 8
    ladder_games: 6

alphavile:
  paper:
    corpus: masters
    tuning: 0.02
    training_positions:
    tuning_positions: 20000
    validation_positions:
    sizes:  # each is built, timed and given one training step
      tiny: {kind: alphavile, blocks: 15, channels: 192, inner: [384, 256], transformers: [14], large_kernels: [1, 2, 6, 7, 8, 9, 10]}
      small: {kind: alphavile, blocks: 22, channels: 192, inner: [384, 256], transformers: [21], large_kernels: [0, 4, 5, 6, 10, 11, 13, 15, 17, 20]}
      normal: &normal {kind: alphavile, blocks: 26, channels: 224, inner: [448, 320], transformers: [17, 25], large_kernels: [0, 4, 5, 7, 10, 12, 15, 16, 20, 21, 22, 23, 24]}
      large: {kind: alphavile, blocks: 37, channels: 224, inner: [448, 320], transformers: [24, 36], large_kernels: [1, 6, 7, 9, 10, 14, 18, 19, 23, 25, 26, 27, 28, 29, 33, 34, 35]}
    towers:
      resnet: {kind: resnet, blocks: 19, channels: 256}
      vit: {kind: vit, blocks: 6, channels: 256}  # unstated: about as many weights as `normal`
      alphavile: *normal
    variants:
      resnet_plain: {tower: resnet, inputs: v1, head: mse}
      resnet_v2: {tower: resnet, head: mse}
      resnet: {tower: resnet}
      alphavile: {tower: alphavile}
      vit: {tower: vit}
    comparisons:
      inputs: [resnet_v2, resnet_plain]
      heads: [resnet, resnet_v2]
      features: [resnet, resnet_plain]
      hybrid: [alphavile, resnet]
      transformer: [vit, resnet]
    entrants: [alphavile]
    schedule: {optimizer: nesterov, learning_rate: 0.07, cycle: 0.3, weight_decay: 0.0001, batch_size: 1024, epochs: 7, checks: 28}
    nodes: 800
    search_batch: 16
    match_games: 400
    ladder_games: 200
    attribution_positions: 1000
    attribution_steps: 128
  full:  # small towers, on all the games
    seeds: 2
    tuning_positions: 10000
    validation_positions: 100000
    towers:
      resnet: {kind: resnet, blocks: 3, channels: 32}
      vit: {kind: vit, blocks: 2, channels: 32, head_width: 16}
      alphavile: {kind: alphavile, blocks: 2, channels: 32, head_width: 8, inner: [64, 48], transformers: [1]}
    schedule: {optimizer: adam, learning_rate: 0.002, cycle: 0.8, weight_decay: 0, batch_size: 64, epochs: 1, checks: 8}
    nodes: 200
    match_games: 50
    ladder_games: 60
    attribution_positions: 100
    attribution_steps: 64
  laptop:
    training_positions: 180000
    tuning_positions: 1500
    validation_positions: 15000
    towers:
      resnet: {kind: resnet, blocks: 3, channels: 32}
      vit: {kind: vit, blocks: 2, channels: 32, head_width: 16}
      alphavile: {kind: alphavile, blocks: 2, channels: 32, head_width: 8, inner: [64, 48], transformers: [1]}
    schedule: {optimizer: adam, learning_rate: 0.002, cycle: 0.8, weight_decay: 0, batch_size: 64, epochs: 1, checks: 6}
    nodes: 33
    search_batch: 8
    match_games: 16
    ladder_games: 16
    attribution_positions: 100
    attribution_steps: 64
  quick:
    corpus: synthetic
    training_positions: 1000
    tuning_positions: 120
    validation_positions: 250
    sizes: {}
    towers:
      resnet: {kind: resnet, blocks: 1, channels: 8}
      vit: {kind: vit, blocks: 1, channels: 8, head_width: 8}
      alphavile: {kind: alphavile, blocks: 2, channels: 12, head_width: 4, inner: [16, 16], transformers: [1]}
    schedule: {optimizer: adam, learning_rate: 0.02, cycle: 0.8, weight_decay: 0, batch_size: 32, epochs: 1, checks: 3}
    nodes: 5
    search_batch: 4
    match_games: 2
    ladder_games: 4
    attribution_positions: 8
    attribution_steps: 16

triplets:
  paper:
    corpus: lichess          # for its FICS games
    strong_corpus: masters
    positions:
    depth: 3
    width: 2048
    small_width: 256
    kappa: 1
    learning_rate: 0.03
    decay: 7                 # exp(-days), over seven days
    momentum: 0.9
    batch_size: 1000
    epochs: 7
    epoch_steps: 30000
    ranked_positions: 100000
    searched_positions: 200
    search_depth: 6
    ladder_games: 500
    match_games: 500
    sunfish_games: 200
    sunfish_nodes: 50000
    node_factors: [1]
  full:  # the source's width, once
    seeds: 1
    strong_corpus:
    positions: 3000000
    small_width: 128
    decay: 2
    batch_size: 256
    epoch_steps: 1700
    ranked_positions: 10000
    searched_positions: 30
    search_depth: 4
    nodes: 500
    ladder_games: 60
    match_games: 40
    sunfish_games: 40
    sunfish_nodes: 1000
  laptop:
    positions: 3000000
    width: 128
    small_width: 32
    learning_rate: 0.06
    decay: 2
    batch_size: 256
    epoch_steps: 4000
    ranked_positions: 20000
    searched_positions: 60
    search_depth: 5
    ladder_games: 100
    match_games: 100
    sunfish_games: 30
    sunfish_nodes: 1000
    node_factors: [1, 4]
  quick:
    corpus: synthetic
    strong_corpus: synthetic_long
    positions: 20000
    width: 32
    small_width: 16
    decay: 1
    batch_size: 128
    epochs: 3
    epoch_steps: 60
    ranked_positions: 500
    searched_positions: 8
    search_depth: 3
    ladder_games: 4
    match_games: 2
    sunfish_games: 2
    sunfish_nodes: 100
    node_factors: [1]

comparison:
  paper:
    variants: [baseline, dense_64]
    seeds:
    nodes: 5000
    seconds: 0.5
    games: 500
    slow_games: {}
    corpus: synthetic
    timed_positions: 24
    puzzles: lichess
    puzzle_paths: [puzzles.csv*, lichess_db_puzzle.csv*]
    puzzle_url: https://database.lichess.org/lichess_db_puzzle.csv.zst
    puzzle_bands: [1000, 1400, 1800, 2200]
    puzzles_to_a_band: 1000
  full: {}  # for the champion's puzzles
  laptop:
    nodes: 200
    seconds: 0.02
    games: 60
    slow_games: {alphavile: 20}
    puzzles_to_a_band: 100
  quick:
    seeds: 1
    nodes: 16
    seconds: 0.005
    games: 4
    slow_games: {alphavile: 2}
    timed_positions: 6
    puzzles: corpus
    puzzles_to_a_band: 10

# The last chapter. Each variant changes the one that it is `like`, or else `start`, and is tested
# against it. docs/companions.md explains each key.
beyond:
  paper:
    games:
      main: [lichess_evals]
      strong: [lichess_strong]
      weak: [lichess_weak]
      labelled: [lichess_all_labelled, rapid_labelled, masters_labelled, tcec_labelled]
      with_own: [lichess_all_labelled, rapid_labelled, masters_labelled, tcec_labelled, own_labelled]
    start: {positions: 2000000}  # the dissertation's dense_64
    variants:
      # The road to the champion.
      no_dropout: {body_dropout: 0, head_dropout: 0}
      adamw: {like: no_dropout, optimizer: adamw, learning_rate: 0.003, schedule: cosine, weight_decay: 0.01}
      one_output: {like: adamw, outputs: 1}
      engine_labels: {like: one_output, evaluation_share: 1}
      quiet: {like: engine_labels, quiet: true}
      mirrored: {like: quiet, mirror: true}
      # Would a step have helped by itself?
      adamw_alone: {optimizer: adamw, learning_rate: 0.003, schedule: cosine, weight_decay: 0.01}
      engine_labels_alone: {evaluation_share: 1}
      quiet_alone: {quiet: true}
      # Other questions.
      blend_50: {like: engine_labels, evaluation_share: 0.5}
      blend_85: {like: engine_labels, evaluation_share: 0.85}
      game_order: {shuffle: false}
      fewer_positions: {positions: 400000}
      weak_games: {like: fewer_positions, games: weak}
      strong_games: {like: weak_games, games: strong}
      convolution: {like: fewer_positions, body: conv2d, width: 32}
      over_squares: {like: convolution, encoding: one_hot_squares}
    forerunners:  # The champion's page plays each against the one that it is like.
      more_labels: {like: mirrored, games: labelled, positions: null, depth: 1, width: 512, head: [32, 32], activation: clipped_relu, ten_to_one: 300, batch_size: 4096, epochs: 2}
      two_views: {like: more_labels, encoding: king_buckets, width: 192, mirror: false}
      squared: {like: two_views, activation: squared_clipped_relu, output_buckets: 8}
      decayed: {like: squared, epochs: 4, weight_decay: 0.1}  # With less decay it overfits.
    champion: {like: decayed, games: with_own, epochs: 6}
    seeds:
    ladder_games: 500
    validation_positions: 100000
    cheap: start
    costly: convolution
    node_factors: [0.25, 1, 4]
    seconds: 0.5
    trials: {nodes: 50000, search: selective, protocol_games: 500, ladder_games: 1200, stockfish_games: 400}
    road: {games: 1000, predecessor: laptop_champion}
  full:
    ladder_games: 100
    trials: {nodes: 50000, search: selective, protocol_games: 50, ladder_games: 200, stockfish_games: 400}
    road: {games: 300, predecessor: laptop_champion}
  laptop:
    games:
      main: [lichess_evals]
      strong: [lichess_strong]
      weak: [lichess_weak]
      labelled: [lichess_labelled, masters_labelled, tcec_labelled]
    start: {positions: 1000000}
    forerunners: {}
    champion: {like: mirrored, games: labelled, positions: null, depth: 1, width: 512, head: [32, 32], activation: clipped_relu, ten_to_one: 300, batch_size: 4096, epochs: 10}
    road:
    ladder_games: 200
    seconds: 0.01
    trials: {nodes: 50000, protocol_games: 500, ladder_games: 840, stockfish_games: 200}
  quick:
    games:  # The synthetic games have no ratings, so long ones stand in for strong ones.
      main: [synthetic]
      strong: [synthetic_long]
      weak: [synthetic]
      labelled: [synthetic_labelled]
    start: {positions: 3000, epochs: 2}
    variants:
      no_dropout: {body_dropout: 0, head_dropout: 0}
      adamw: {like: no_dropout, optimizer: adamw, learning_rate: 0.01, schedule: cosine}
      one_output: {like: adamw, outputs: 1}
      engine_labels: {like: one_output, evaluation_share: 1}
      quiet: {like: engine_labels, quiet: true}
      mirrored: {like: quiet, mirror: true}
      blend_50: {like: engine_labels, evaluation_share: 0.5}
      game_order: {shuffle: false}
      strong_games: {games: strong}
      convolution: {body: conv2d, width: 8}
      over_squares: {like: convolution, encoding: one_hot_squares}
    forerunners: {}
    champion: {like: mirrored, games: labelled, positions: null, depth: 1, head: [16], epochs: 6}
    road: {games: 2, predecessor: material}
    seeds: 1
    ladder_games: 4
    validation_positions: 1000
    node_factors: [1, 4]
    seconds: 0.001
    trials: {nodes: 1000, protocol_games: 4, ladder_games: 4, stockfish_games: 2}

# Further questions, each with a notebook of its name. `chesseval new NAME` adds yours.
experiments:
  tutorial:
    profiles: [tutorial]
    variants:  # Each is compared with the one that it is like.
      halfkp: {like: dense_64, encoding: halfkp}
      king_buckets: {like: dense_64, encoding: king_buckets}
      squares: {like: baseline, encoding: one_hot_squares}
      full_planes: {like: squares, encoding: full_planes}
      hanging_pieces: {like: dense_64, encoding: custom.examples:hanging_pieces}
      residual: {like: baseline, body: residual, depth: 2}
  late_checkpoints:
    profiles: [full]
    games: 200
    variants: {dense_64: null, baseline: null} # The first is checked, and all are averaged.
  scaling:
    profiles: [full]
    games: 300
    variants:
      game_order: {like: dense_64, shuffle: false}
      # Shares of the games, each for 1/16 to 4 times the updates of one pass over all.
      sixty_fourth: {like: dense_64, game_share: 0.015625, curve_positions: 100000, grid: {epochs: [4, 16, 64]}}
      sixteenth: {like: dense_64, game_share: 0.0625, curve_positions: 100000, grid: {epochs: [1, 4, 16, 64]}}
      quarter: {like: dense_64, game_share: 0.25, curve_positions: 100000, grid: {epochs: [1, 4, 16]}}
      whole: {like: dense_64, curve_positions: 100000, grid: {epochs: [1, 4]}}
      # Stockfish's labels on 1/16 of the games and less, for the updates of one pass over all.
      labels_16th: {like: dense_64, corpus: lichess_sixteenth, evaluation_share: 1, epochs: 16, curve_positions: 100000}
      labels_64th: {like: labels_16th, game_share: 0.25, epochs: 64}
      labels_256th: {like: labels_16th, game_share: 0.0625, epochs: 256}
