"""A generated shop with planted tastes, for the demo and for tests."""

from rgnn_cli.sample.catalogue import sample_catalogue
from rgnn_cli.sample.orders import sample_events
from rgnn_cli.sample.shop import NOTICE, SampleShop, sample_shop

__all__ = ["NOTICE", "SampleShop", "sample_catalogue", "sample_events", "sample_shop"]
