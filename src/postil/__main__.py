"""`python -m postil`."""

import os
import sys

# `-m` puts the working folder first on the path, where a project's `logging.py` would shadow Python's.
if not sys.flags.safe_path and sys.path[0] in ("", os.getcwd()):
    del sys.path[0]

from postil.server.cli.main import main

sys.exit(main())
