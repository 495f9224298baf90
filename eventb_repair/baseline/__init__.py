"""Baselines: open POs that people have accepted, each until its sequent changes."""

from eventb_repair.baseline.accepting import Stale, accept, write_baseline
from eventb_repair.baseline.file import Baseline, baseline_to_replace, read_baseline

__all__ = ["Baseline", "Stale", "accept", "baseline_to_replace", "read_baseline", "write_baseline"]
