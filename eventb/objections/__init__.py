"""Reasons to think that a repair is wrong although its POs hold. Each kind has its own module."""

from eventb.objections.objection import Objection, ObjectionKind

__all__ = ["Objection", "ObjectionKind"]
