"""`postil setup HOST`: connect a host to this installation. What differs between hosts is in `server.hosts`."""
