"""What a shell command would do, read from its text. A program is a row in `operations`, `paths` or `wrappers`."""
