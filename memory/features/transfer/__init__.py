"""Import and export: other plugins' stores, instructions files, and Postil's own exports."""
