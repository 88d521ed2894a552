"""Faults of our own. One costs a statement a warning, and fails a test."""

import logging

FAILED = "Headwater failed on this statement"

log = logging.getLogger(__name__)


def described(error: Exception) -> str:
    """Logs an exception that is being handled, and gives the words for its warning."""
    log.debug(FAILED, exc_info=error)
    return f"{FAILED} ({type(error).__name__})"
