"""Standard LSP, through pygls. Each feature converts, calls `memory.margin` and converts back."""
