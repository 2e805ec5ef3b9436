"""`postil setup HOST`: connect a host to this installation. Each host is a function that plans its steps."""
