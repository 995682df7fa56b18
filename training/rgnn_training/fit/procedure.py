"""The choices in fitting that go with a kind of network."""

from dataclasses import dataclass

from rgnn_training.network.rgnn import RGNN


@dataclass(frozen=True, slots=True)
class Procedure:
    """The default network's procedure. `rgnn_training.paper` has the one for id embeddings."""

    network: type[RGNN] = RGNN

    corrects_statistics: bool = True
    """The biases and the rating statistics answer first, and the network learns what they miss.

    Its FM is then finished by ridge regression, and its term is scaled by what validation shows.
    """

    batch_by_item: bool = True
    """An item's pairs share a batch, so that it is encoded once for all of them."""

    word_dropout: float = 0.1
    """This share of the nodes is read as the unknown word, which trains that word's embedding."""

    decay_words: bool = False
    """Whether weight decay applies to the words. It would soon erase a rare word's topic vector."""

    checks_an_epoch: int | None = None
    """How often to validate in an epoch. With None, it is after a fixed number of steps."""
