"""Settings for both ways to run. docs/running.md lists the environment variables."""

# ruff: noqa: F403 - Django reads its settings from one module

from rocservice.settings.given import *
from rocservice.settings.jobs import *
from rocservice.settings.mail import *
from rocservice.settings.monitoring import *
from rocservice.settings.outbound import *
from rocservice.settings.rest import *
from rocservice.settings.servers import *
from rocservice.settings.sign_in import *
from rocservice.settings.web import *
