"""Uses the host's model to reword searches and to reflect on tasks: the prompts, and the handling of the replies."""
