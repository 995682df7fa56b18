"""Backups of all that a store cannot recompute, and restoring them into any store."""

from rgnn_service.records.backups.archive import BackupError, Contents, File
from rgnn_service.records.backups.checking import CheckedBackup, check
from rgnn_service.records.backups.restoring import Restored, restore
from rgnn_service.records.backups.saving import back_up

__all__ = [
    "BackupError",
    "CheckedBackup",
    "Contents",
    "File",
    "Restored",
    "back_up",
    "check",
    "restore",
]
