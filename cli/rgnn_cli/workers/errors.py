"""What can go wrong with workers. Each message says what to do next."""

from rgnn.errors import RgnnError


class WorkersError(RgnnError):
    """The workers cannot do the work as they are set up."""


class ClusterUnavailableError(WorkersError):
    """The cluster is down, or between two versions. The training may be repeated."""
