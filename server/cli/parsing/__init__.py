"""The declarations of the commands and their options. `docs/commands.md` is generated from them."""
