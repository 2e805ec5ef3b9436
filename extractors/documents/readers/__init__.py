"""One reader for each document format. The table in `formats` names them."""
