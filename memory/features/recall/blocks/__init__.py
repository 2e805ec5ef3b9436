"""The blocks of a prompt, other than recalled notes, and how any block is framed and delivered."""
