"""What Postil has learned without being asked: pitfalls and session records."""
