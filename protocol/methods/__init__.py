"""The parameters and results of the operations, by subject."""
