"""What the panel needs beyond the public operations. Looking is never logged as a read."""
