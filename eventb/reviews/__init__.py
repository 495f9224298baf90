"""Our proofs as reviews in Rodin's proof files, which Rodin breaks when they go stale."""

from eventb.reviews.export import Export, Fate, ProofExport, plan_export

__all__ = ["Export", "Fate", "ProofExport", "plan_export"]
