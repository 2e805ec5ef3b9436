"""`read_code`: a symbol with what surrounds it, the outline of a file, or the map of a folder."""
