from django.core.signing import JSONSerializer

from analyses.encryption import cipher


class SessionSerializer(JSONSerializer):
    """allauth keeps in the session a new two-factor secret, and a form that awaits a password."""

    def dumps(self, obj: object) -> bytes:
        return cipher("sessions").encrypt(super().dumps(obj))

    def loads(self, data: bytes) -> object:
        return super().loads(cipher("sessions").decrypt(data))
