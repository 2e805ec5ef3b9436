"""Moving in and out: other plugins' stores, instructions files and exports."""
