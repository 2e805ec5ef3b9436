"""The ways in. A handler decodes, calls `memory` and encodes."""
