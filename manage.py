#!/usr/bin/env python
"""Django's management commands, on the database that the environment names."""

from django.core.management import execute_from_command_line

from rocservice import installation

if __name__ == "__main__":
    installation.select()
    execute_from_command_line()
