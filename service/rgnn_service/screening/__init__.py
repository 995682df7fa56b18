"""What is fit to show to shoppers, and the shop's own blocks."""

from rgnn_service.screening.screen import Screen, Screens

__all__ = ["Screen", "Screens"]
