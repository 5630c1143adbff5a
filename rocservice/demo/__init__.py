"""An example study on real, openly licensed data. SOURCE.md has the credit and the licence."""

from rocservice.demo.greeting import invite_to
from rocservice.demo.study import TABLE, add_demo

__all__ = ["TABLE", "add_demo", "invite_to"]
