from uuid import UUID

from drf_spectacular.utils import OpenApiExample, extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from analyses.api.filters import NameFilter
from analyses.api.resource import Resource
from analyses.api.serializers import RECORD, OwnedSerializer
from analyses.models import Receipt, ServiceAccount, Token
from analyses.models.base import OwnedQuerySet
from analyses.services.tokens import NewToken, create_token, revoke_token

EXAMPLE = OpenApiExample(
    "For reading", {"name": "Dashboard", "read_only": True, "days": 30}, request_only=True
)


class TokenSerializer(OwnedSerializer):
    user = serializers.CharField(source="user.username")
    status = serializers.ChoiceField(Token.Status.choices)

    class Meta:
        model = Token
        fields = [
            *["id", "name", "user", "study", "read_only", "status", "parent"],
            *[*RECORD, "expires_at", "revoked_at", "last_used_at"],
        ]


class IssuedTokenSerializer(TokenSerializer):
    secret = serializers.CharField(
        allow_null=True, help_text="Shown only once: null when an Idempotency-Key is repeated."
    )

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "secret"]


def issuing(summary: str) -> object:
    return extend_schema(
        summary=summary,
        request=NewToken,
        responses={201: IssuedTokenSerializer},
        examples=[EXAMPLE],
    )


@extend_schema(tags=["tokens"])
@extend_schema_view(
    list=extend_schema(summary="List your tokens"),
    retrieve=extend_schema(summary="Get a token, without its secret"),
    create=issuing("Issue a token, no wider and no longer-lived than the one you send"),
)
class Tokens(Resource[Token]):
    """A token acts for its user, and may be limited to one study or to reading."""

    queryset = Token.objects.select_related("created_by", "user")
    serializer_class = TokenSerializer
    filterset_class = NameFilter

    def get_account(self) -> ServiceAccount | None:
        """Whose tokens these are, if not the caller's."""
        return None

    def narrow(self, rows: OwnedQuerySet[Token]) -> OwnedQuerySet[Token]:
        account = self.get_account()
        return rows.filter(user=account.user_id if account else self.actor.pk)

    def create(self, request: Request, **address: UUID) -> Response:
        account = self.get_account()

        def issue(receipt: Receipt | None) -> tuple[Token, str]:
            details = self.body(NewToken)
            return create_token(actor=self.actor, details=details, account=account, receipt=receipt)

        return self.created_with_secret("secret", issue)

    @extend_schema(summary="Revoke a token, and all that were issued with it", request=None)
    def revoke(self, request: Request, id: UUID) -> Response:
        revoke_token(actor=self.actor, token=self.get_object())
        return self.show(self.get_object())


@extend_schema(tags=["service accounts"])
@extend_schema_view(
    list=extend_schema(summary="List a service account's tokens"),
    create=issuing("Issue a token to a service account"),
)
class ServiceAccountTokens(Tokens):
    """The owners of a group issue and revoke the tokens of its service accounts."""

    def get_account(self) -> ServiceAccount:
        return self.find(ServiceAccount.objects.all(), self.kwargs["account"])
