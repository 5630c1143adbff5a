"""The hosts that webhooks and pulls may reach, which are none unless they are listed."""

from rocservice import origins
from rocservice.settings.given import env

OUTBOUND_HOSTS = origins.listed(env.outbound_hosts or "")
OUTBOUND_CA_FILE = env.outbound_ca_file
