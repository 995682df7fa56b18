"""The CPU time of reading opinions, for reviews cut to 75 words, beside that of analysing them.

python -m benchmarks.opinions hotels
"""

import sys
import time
from dataclasses import replace

import numpy as np

from benchmarks.real_sets import load
from rgnn.model.config import GraphConfig
from rgnn.partitions.reviews import PartitionedReviews
from rgnn.text.corpus import Corpus
from rgnn_training.data.languages import stop_words
from rgnn_training.opinions.learning import learn_opinions

WORDS, REVIEWS = 75, 1_000


def main(name: str) -> None:
    data, analyser = load(name), GraphConfig().analyser(stop_words())
    table = PartitionedReviews.of(data.reviews, analyser)
    analyser = analyser.in_languages(table.languages)
    started = time.process_time()
    reader = learn_opinions(table, data.scale)
    print(f"Learning {len(reader.aspects)} aspects: {time.process_time() - started:.1f} s")

    long = [review for review in data.reviews if len(review.text.split()) >= WORDS][:REVIEWS]
    reviews = [replace(r, title="", text=" ".join(r.text.split()[:WORDS])) for r in long]
    analyses = list(analyser.many(reviews))
    ratings = np.array([review.rating for review in reviews])
    jobs = {
        "Analysing the text": lambda: list(analyser.many(reviews)),
        "Reading opinions, one review at a time": lambda: [
            reader.read(Corpus.of([analysis]).tokens, ratings[k : k + 1])
            for k, analysis in enumerate(analyses)
        ],
        "Reading opinions, all at once": lambda: reader.read(Corpus.of(analyses).tokens, ratings),
    }
    for label, job in jobs.items():
        started = time.process_time()
        job()
        print(f"{label}: {(time.process_time() - started) / len(reviews) * 1e3:.3f} ms a review")


if __name__ == "__main__":
    main(sys.argv[1])
