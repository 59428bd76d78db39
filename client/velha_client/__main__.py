"""`python -m velha_client` is `velha`, for where the scripts folder is not on the PATH."""

import sys

from velha_client.cli import main

sys.exit(main())
