"""Reports on Postil itself: `memory_status`, `postil doctor` and the costs that `postil bench` shows."""
