"""Inferred TypeScript types in signatures."""
