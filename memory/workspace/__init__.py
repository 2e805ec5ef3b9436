"""The work tree and its git history. Nothing else in `memory` reads a project's files or runs git."""
