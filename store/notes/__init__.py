"""Notes, tasks and session summaries: what users cannot make again."""
