"""The handlers of the operations on notes."""
