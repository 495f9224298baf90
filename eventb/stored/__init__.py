"""The proofs that Rodin keeps in a project."""

from eventb.stored.proofs import StoredProofs

__all__ = ["StoredProofs"]
