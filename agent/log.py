"""Structured log lines, on the standard logger `eventb_repair`. Silent until it is enabled."""

import logging
import os

LOGGER = "eventb_repair"


def log(event: str, /, **values: object) -> None:
    logger = logging.getLogger(LOGGER)
    if os.environ.get("EVENTB_REPAIR_LOG") and not logger.handlers:
        logger.addHandler(logging.StreamHandler())
        logger.setLevel(logging.INFO)
    if not logger.isEnabledFor(logging.INFO):
        return
    import structlog

    processors: list[structlog.typing.Processor] = [
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.LogfmtRenderer(key_order=["timestamp", "event"], bool_as_flag=False),
    ]
    structlog.wrap_logger(logger, processors=processors).info(event, **values)
