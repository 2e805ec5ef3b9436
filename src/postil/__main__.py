"""`python -m postil`."""

import sys

from postil.server.cli.main import main

sys.exit(main())
