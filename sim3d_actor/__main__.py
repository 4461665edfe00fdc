"""`python -m sim3d_actor` is the `sim3d` command."""

import signal
import sys

from sim3d_actor.errors import Sim3dError

# Until the world opens. Libraries' threads inherit this, or one could hand a signal to a Gazebo that is
# still starting, which drops it.
signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM))

try:
    from sim3d_actor.cli.main import main
except Sim3dError as error:
    sys.exit(f"sim3d: {error}")

sys.exit(main())
