from django_bootstrap5.renderers import FieldRenderer


class FaultsOnly(FieldRenderer):  # type: ignore[misc]  # django-bootstrap5 has no types
    """A green tick on the other fields of a refused form would praise even a wrong password."""

    def get_server_side_validation_classes(self) -> str:
        return "is-invalid" if self.field_errors else ""
