"""The stores of notes, tasks and session summaries, which cannot be rebuilt if they are lost."""
