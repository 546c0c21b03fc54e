"""Goldens of the companion studies' trainings."""

import numpy as np

from chesseval.data.positions import Sample
from chesseval.data.relabel import some_games
from chesseval.inference.network import Network
from chesseval.studies.alphavile.examples import Examples as PolicyExamples
from chesseval.studies.alphavile.settings import Schedule
from chesseval.studies.alphavile.sizes import step_once
from chesseval.studies.alphavile.training import NETWORK_FILE, train_policy_value
from chesseval.studies.beyond.training import DENSE_64, network_after, train_evaluator
from chesseval.studies.regression.settings import Recipe as RegressionRecipe
from chesseval.studies.regression.training import NETWORK, PREDICTIONS, Split, train_regressor
from chesseval.studies.texel.examples import Examples as TexelExamples
from chesseval.studies.texel.examples import texel_examples
from chesseval.studies.texel.features import inputs_of
from chesseval.studies.texel.training import WEIGHTS_FILE, texel_tuning
from chesseval.studies.texel.weights import Weights
from chesseval.studies.triplets.choices import draw_triplets
from chesseval.studies.triplets.recipe import Recipe as TripletRecipe
from chesseval.studies.triplets.training import NETWORK as TRIPLET_NETWORK
from chesseval.studies.triplets.training import train_on_triplets
from goldens import networks
from goldens.recording import boards_digest, columns, digest, network_sketch, samples_drawn, sketch

_EVERY_POSITION = Sample(part="training", held_out=0)


def texel(bench):
    def draw(positions, **options):
        folder = bench.scratch()
        parts = columns(texel_examples(folder, bench.games, positions, 0.2, 0.1, **options))
        parts["content"] = [
            digest(boards_digest(each.boards), each.results, each.games, inputs_of(each.boards))
            for each in (TexelExamples.load(folder, part) for part in parts["part"])
        ]
        return folder, parts

    def tune(units, l1):
        folder = bench.scratch()
        history = texel_tuning(folder, examples, units, l1, 0.01, 64, 2, 1, bench.checkpoint())
        weights = Weights.load(folder / WEIGHTS_FILE)
        return {"history": columns(history), "weights": sketch(100 * weights.flat)}

    examples, described = draw(300, quiet_only=True, swap_colours=True)
    return {
        "quiet and swapped": described,
        "as played": draw(100_000, quiet_only=False, swap_colours=False)[1],
        "tapered": tune(None, 0),
        "crelu": tune(3, 0.001),
    }


def regression(bench):
    def train(recipe, **fitting):
        folder, checkpoint = bench.scratch(), bench.checkpoint()
        shared = {"games": bench.games, "split": split, "batch_size": 32, "seed": 1}
        record = train_regressor(folder, recipe=recipe, checkpoint=checkpoint, **shared, **fitting)
        return {
            "counts": [record["parameters"], record["train_positions"]],
            "history": columns(record["history"]),
            "network": network_sketch(Network.load(folder / NETWORK)),
            "predictions": sketch(np.load(folder / PREDICTIONS)),
        }

    def labels(games, samples):
        part = Split(samples=samples, tuning_share=0, test_share=0).part(games, "training")
        content = digest(part.inputs(slice(None)), part.labels, part.game, part.ply)
        return f"{len(part)} positions, {content}"

    split = Split(samples=200, tuning_share=0.25, test_share=0.25)
    plain = RegressionRecipe(kernels=(3, 2), filters=(3, 4))
    clipped = RegressionRecipe(kernels=(5,), filters=(2,), head=(4,), clip=1.5, data=0.7)
    with samples_drawn() as samples:
        return {
            "labels": [labels(bench.odd_games, 100), labels(bench.games, 3000)],
            "plain": train(plain, learning_rate=0.01, epochs=2, patience=2),
            "clipped, stopped early": train(clipped, learning_rate=0.03, epochs=9, patience=2),
            "samples": samples,
        }


def triplets(bench):
    fitting = {"batch_size": 32, "epochs": 2, "epoch_steps": 15, "learning_rate": 1}
    recipe = TripletRecipe(depth=2, kappa=0.7, positions=300, momentum=0.8, decay=1.5, **fitting)
    folder, shared = bench.scratch(), {"games": bench.games, "checkpoint": bench.checkpoint()}
    with samples_drawn() as samples:
        record = train_on_triplets(folder, held_out=0.1, recipe=recipe, width=8, seed=1, **shared)
    return {
        "triplets": digest(draw_triplets(bench.games, _EVERY_POSITION, np.random.default_rng(1))),
        "samples": samples,
        "counts": [record["parameters"], record["triplets"]],
        "history": columns(record["history"]),
        "network": network_sketch(Network.load(folder / TRIPLET_NETWORK)),
    }


def alphavile(bench):
    from chesseval.studies.alphavile.losses import measure
    from chesseval.studies.alphavile.optimizer import OneCycle

    def schedule(optimizer, learning_rate, weight_decay):
        fitting = {"cycle": 0.6, "batch_size": 8, "epochs": 2, "checks": 3}
        rates = {"learning_rate": learning_rate, "weight_decay": weight_decay}
        return Schedule(optimizer=optimizer, **rates, **fitting)

    def train(kind, schedule):
        folder = bench.scratch()
        record = train_policy_value(
            folder,
            design=networks.DESIGNS[kind],
            schedule=schedule,
            games=bench.games,
            training=Sample(part="training", tuning=0.1, positions=20),
            tuning=Sample(part="tuning", tuning=0.1, positions=12),
            seed=1,
            checkpoint=bench.checkpoint(),
        )
        with np.load(folder / NETWORK_FILE) as saved:
            weights = sketch(*(saved[name] for name in saved if name != "design"))
        # Rounding may move a nearly untrained network's accuracy. `measures` holds that.
        curve = columns(record["curve"], without=("move_accuracy",))
        return record | {"curve": curve, "weights": weights}

    def rate_at(step):
        cycle.step.assign(step)
        return float(cycle.rate())

    spread = PolicyExamples(bench.games, Sample(part="training", positions=600))
    odd = PolicyExamples(bench.odd_games, _EVERY_POSITION)
    cycle = OneCycle(schedule("nesterov", 10, 0), steps=100)
    step = step_once(
        bench.scratch(),
        tower=networks.DESIGNS["vit"].tower,
        games=bench.games,
        sample=Sample(part="training"),
    )
    return {
        "examples": {
            version: [digest(*each.batch(slice(None), version)) for each in (spread, odd)]
            for version in ("v1", "v2")
        },
        "measures": measure(networks.favouring_played(spread, "v2"), spread, "v2"),
        "rates": [rate_at(step) for step in (0, 2, 20, 50, 80, 99)],
        "resnet": train("resnet", schedule("adam", 0.01, 0)),
        "alphavile": train("alphavile", schedule("nesterov", 0.1, 0.01)),
        "one step": step | {"latency": step["latency"] > 0},
    }


def _beyond_recipe(**keys):
    return DENSE_64.model_validate(dict(DENSE_64) | keys)


def beyond(bench):
    from chesseval.networks.losses import mean_loss

    def train(corpora, **keys):
        small = {"depth": 1, "width": 4, "head": (), "body_dropout": 0, "head_dropout": 0}
        folder, recipe = bench.scratch(), _beyond_recipe(**small | {"epochs": 1} | keys)
        shared = {"held_out": 0.05, "seed": 1, "checkpoint": bench.checkpoint()}
        with samples_drawn() as samples:
            record = train_evaluator(folder, corpora=corpora, recipe=recipe, **shared)
        return {
            "samples": samples,
            "counts": [record["parameters"], record["train_positions"]],
            "history": columns(record["history"], without=["training_accuracy"]),
            "networks": [
                network_sketch(Network.load(network_after(folder, epoch)))
                for epoch in range(1, recipe.epochs + 1)
            ],
        }

    found = {
        "from results": train([bench.games_without_evals], batch_size=5000, head_dropout=0.25),
        # It takes enough steps to warm up, and has no kink at which rounding could divert them.
        "from evaluations": train(
            [bench.games, some_games(bench.games, 50, 200)],
            **{"outputs": 1, "activation": "sigmoid", "encoding": "ranks", "positions": 410},
            **{"evaluation_share": 0.7, "ten_to_one": 400, "quiet": True, "mirror": True},
            **{"optimizer": "adamw", "learning_rate": 0.01, "weight_decay": 0.1},
            **{"schedule": "cosine", "batch_size": 8, "epochs": 2},
        ),
        "convolution": train(
            [bench.games],
            **{"body": "conv2d", "positions": 90, "evaluation_share": 0.5, "shuffle": False},
            **{"loss": "squared_error", "schedule": "cosine", "batch_size": 32},
        ),
    }
    targets = np.array([[0.5, 0.25, 0.25], [0, 0, 1]], np.float32)
    squared = _beyond_recipe(outputs=1, loss="squared_error")
    return found | {"squared error": float(mean_loss(squared, targets[:, :1] - 2, targets))}
