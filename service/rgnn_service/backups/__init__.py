"""Backups of all that a store cannot recompute, and restoring them into any store."""

from rgnn_service.backups.archive import BackupError, Contents, File
from rgnn_service.backups.restoring import Restored, restore
from rgnn_service.backups.saving import back_up

__all__ = ["BackupError", "Contents", "File", "Restored", "back_up", "restore"]
