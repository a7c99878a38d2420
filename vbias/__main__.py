import sys

from vbias.cli import main

sys.exit(main())
