"""Who uses a symbol, and what it calls. `memory.references` resolves the names; this checks them against the disk."""

from postil.memory.features.references.callees import Callee, find_callees
from postil.memory.features.references.uses import References, Use, find_references

__all__ = ["Callee", "References", "Use", "find_callees", "find_references"]
