from django.apps import AppConfig


class PeopleConfig(AppConfig):
    name = "analyses.web.people"

    def ready(self) -> None:
        from analyses.web.people.sign_in import events  # noqa: F401 - connects its receivers
