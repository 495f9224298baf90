"""Advice that ends a message. Each front end adds the flag or command by which it is followed."""

from enum import StrEnum


class Advice(StrEnum):
    TIMEOUT = "a longer timeout may give one"
    BUDGET = "a larger budget may find more"
    THEORIES = "give the folder that holds the theory"
    COPY = "a copy can be written instead"
