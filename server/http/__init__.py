"""`postil panel`: the web panel, served over HTTP on loopback."""
