"""What the operator has chosen, from which the other settings follow."""

from rocservice import environment, installation

with installation.or_exit():
    env = environment.read()

EMBEDDED = installation.is_embedded()
