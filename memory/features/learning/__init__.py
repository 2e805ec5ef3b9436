"""What Postil learns without being asked: pitfalls and session records."""
