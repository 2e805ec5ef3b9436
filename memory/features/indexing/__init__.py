"""The requests that fill the index: `fs/observed`, `index_path`, `embeddings/fill` and the hooks' queue."""
