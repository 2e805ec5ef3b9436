- id: postil-check
  name: postil check
  description: Find notes and docs that this commit leaves behind.
  entry: postil check --pre-commit
  language: python
  # A commit that only deletes files passes none, and is the likeliest to leave a document behind.
  always_run: true
  pass_filenames: false
