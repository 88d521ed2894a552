"""Internal errors. In production one becomes a warning on its statement, and in the tests it is a failure."""

import logging

FAILED = "Headwater failed on this statement"

log = logging.getLogger(__name__)


def described(error: Exception) -> str:
    """Logs an exception that is being handled, and returns the message of its warning."""
    log.debug(FAILED, exc_info=error)
    return f"{FAILED} ({type(error).__name__})"
