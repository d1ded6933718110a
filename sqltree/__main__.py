"""`python -m sqltree` is the `sqltree` command."""

import sys

from sqltree.cli import main

if __name__ == "__main__":
    sys.exit(main())
