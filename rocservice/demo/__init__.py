"""Two example studies: one on real, openly licensed data, and a monitor on synthetic data.

SOURCE.md has the credit and the licence.
"""

from rocservice.demo.greeting import invite_to
from rocservice.demo.monitor import add_monitored_study, play_history
from rocservice.demo.study import TABLE, add_demo

__all__ = ["TABLE", "add_demo", "add_monitored_study", "invite_to", "play_history"]
