"""Print the ablation tables, as Markdown.

python -m benchmarks.ablations                  the paper's nine and the default's five, on Music
python -m benchmarks.ablations graph --data hotels
"""

import argparse
from typing import Any

import numpy as np

from benchmarks.real_sets import authors_split, errors, keyword_ratios, load
from rgnn_training.evaluation.trial import Trial
from rgnn_training.settings import ABLATIONS, Settings

PAPER = {"preset": "paper"}
TABLES: dict[str, dict[str, dict[str, Any]]] = {
    "paper": {"paper": PAPER, **{name: PAPER | change for name, change in ABLATIONS.items()}},
    "default": {
        "default": {},
        "1. review in plain sight": {"hide_review": False},
        "2. e and biases by id": {"id_embeddings": True},
        "3. no keyword loss": {"keyword_weight": 0, "signed_scores": False},
        "4. no taste": {"taste": False},
    },
    "recency": {"default, streamed": {}, "5. no recency, streamed": {"recency": False}},
    "graph": {"default": {}, "-RG": ABLATIONS["-RG"], "no gist": {"gist": False}},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["paper", "default", "recency"])
    parser.add_argument("--data", default="music")
    parser.add_argument("--seeds", type=int, default=3, help="trainings for each row")
    arguments = parser.parse_args()
    data = load(arguments.data)
    random_split = authors_split(data) if arguments.data == "music" else data.random_split(0)

    for table in arguments.tables:
        streamed = table == "recency"
        split, method = (data.time_split(), "time") if streamed else (random_split, "random")
        print("\n| Model | MSE | ÷ biases | Item keywords | User keywords |\n|---|---|---|---|---|")
        for name, change in TABLES[table].items():
            runs = []
            for seed in range(arguments.seeds):
                trial = Trial(data, split, Settings.of(**change, validation=method, seed=seed))
                keywords = keyword_ratios(trial)
                runs.append((*errors(data, trial, streamed), keywords["item"], keywords["user"]))
            mse, biases, item, user = np.mean(runs, axis=0)
            spread = f" ± {np.std(runs, axis=0, ddof=1)[0]:.4f}" if len(runs) > 1 else ""
            cells = f"{mse:.4f}{spread} | {mse / biases:.3f} | {item:.2f} | {user:.2f}"
            print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
