"""One training epoch, beside plain PyG on the same graphs, weights, losses and optimiser.

python -m benchmarks.epoch music beer

The two take turns, fold by fold. Plain PyG has two graphs for each pair, joins them with
`Batch.from_data_list` and takes 128 pairs a step; its `Data` objects are made off the clock.
Ours is timed with its default of 192 pairs a step, and with 128.
"""

import argparse
import copy
import time
from collections.abc import Callable

import joblib
import numpy as np
import torch
from torch_geometric.data import Batch, Data

from benchmarks import plain
from benchmarks.real_sets import load
from rgnn.progress import silent
from rgnn.review import SIDES, Side
from rgnn_training.data.dataset import Dataset
from rgnn_training.fit.batching import batches, tensors
from rgnn_training.fit.descent import Descent, Task, keyword_loss
from rgnn_training.fit.preparation import Preparation
from rgnn_training.network.fused import cores_for_kernels
from rgnn_training.network.rgnn import RGNN
from rgnn_training.settings import Settings

PLAIN_PAIRS = 128


def data_objects(task: Task, side: Side, settings: Settings) -> list[Data]:
    """Each pair's graph."""
    examples, made = task.examples, {}
    for pair, graph in enumerate(examples.sides[side].graph_of_pair):
        if graph not in made:
            one = tensors(examples, np.array([pair]), torch.device("cpu"))[side]
            edges, types = map(torch.from_numpy, one.graphs.edges(settings.graph))
            made[graph] = Data(
                rows=one.rows,
                features=one.features,
                edge_index=edges,
                edge_type=types,
                lift=one.lift,
                owner=one.summaries,
                num_nodes=len(one.rows),
            )
    return [made[graph] for graph in examples.sides[side].graph_of_pair]


def plain_loss(
    network: RGNN, task: Task, graphs: dict[Side, list[Data]], pairs: np.ndarray, settings: Settings
) -> torch.Tensor:
    z, keywords = [], torch.zeros(())
    for side in SIDES:
        batch = Batch.from_data_list([graphs[side][pair] for pair in pairs])
        p, beta = plain.encode(network.encoder[side], network.words(batch.rows), batch)
        z.append(torch.cat([p, torch.from_numpy(task.examples.sides[side].statistics[pairs])], 1))
        keywords = keywords + keyword_loss(beta, batch.lift, batch.batch, len(pairs))
    missed = network.fm(*z) - torch.from_numpy(task.left[pairs]).float()
    return missed.square().sum() + settings.keyword_weight * keywords


def compare(prepared: Preparation, settings: Settings) -> list[tuple[float, ...]]:
    """For each fold: plain PyG's seconds, ours, and ours with its batch size."""
    rng, network = np.random.default_rng(0), RGNN(settings, prepared.vocabulary.vectors, {})
    theirs, ours = (Descent(copy.deepcopy(network), settings) for _ in range(2))

    def fold(task: Task, steps: int | None = None) -> tuple[float, ...]:
        graphs = {side: data_objects(task, side, settings) for side in SIDES}

        def plainly() -> None:
            order = rng.permutation(len(task.examples))
            for pairs in np.split(order, range(PLAIN_PAIRS, len(order), PLAIN_PAIRS))[:steps]:
                theirs.follow(
                    plain_loss(theirs.network, task, graphs, pairs, settings) / len(pairs)
                )

        @cores_for_kernels()
        def tuned(size: int) -> None:
            for pairs in batches(task.examples, size, rng, by_item=True)[:steps]:
                ours.step(task, pairs)

        return seconds(plainly), seconds(tuned, settings.batch_size), seconds(tuned, PLAIN_PAIRS)

    fold(prepared.training[0], steps=2)  # to warm up, and compile the kernels
    return [fold(task) for task in prepared.training]


def seconds(work: Callable[..., None], *arguments: int) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+")
    settings = Settings(device="cpu")
    torch.set_num_threads(min(torch.get_num_threads(), joblib.cpu_count()))
    for name in parser.parse_args().data:
        shop = load(name)
        data = Dataset.of(shop.reviews, shop.scale, settings.graph, silent)
        prepared = Preparation.of(data, settings, silent)
        folds = np.array(compare(prepared, settings))
        pairs = sum(len(task.examples) for task in prepared.training)
        print(f"{name}, {pairs:,} pairs, {torch.get_num_threads()} threads")
        for label, took in zip(("plain PyG", "rgnn", "rgnn, 128 a step"), folds.T, strict=True):
            low, middle, high = np.quantile(folds[:, 0] / took, [0, 0.5, 1])
            ratio = f"{middle:.1f} times as fast ({low:.1f} to {high:.1f})"
            print(f"  {label:18}{took.sum():8.2f} s   {ratio}", flush=True)


if __name__ == "__main__":
    main()
