from typing import Any, TypeVar
from uuid import UUID

from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from analyses.api.filters import true_or_false
from analyses.api.resource import Resource
from analyses.api.serializers import OBJECT, RECORD, OwnedSerializer, json_field
from analyses.models import Delivery, Event, Study, Webhook
from analyses.services import webhooks
from analyses.services.deliveries import retry_delivery, retry_webhook
from analyses.services.webhooks import NewWebhook, WebhookChanges, require_owner

Row = TypeVar("Row", bound=Webhook | Delivery)


class WebhookSerializer(OwnedSerializer):
    events = serializers.ListField(child=serializers.CharField())
    kept_by = serializers.CharField(
        source="kept_by.username", help_text="Who saved it last, and must stay an owner."
    )

    class Meta:
        model = Webhook
        fields = ["id", "study", "url", "events", "enabled", "kept_by", "old_secret_until", *RECORD]


class WebhookWithSecretSerializer(WebhookSerializer):
    secret = serializers.CharField(
        allow_null=True, help_text="Shown only once: null when an Idempotency-Key is repeated."
    )

    class Meta(WebhookSerializer.Meta):
        fields = [*WebhookSerializer.Meta.fields, "secret"]


class DeliverySerializer(OwnedSerializer):
    created_by = serializers.SlugRelatedField[Any]("username", read_only=True, allow_null=True)  # type: ignore[assignment]
    recipient = serializers.SlugRelatedField[Any]("username", read_only=True, allow_null=True)
    subject = serializers.UUIDField(source="subject_id", help_text="The alert or the analysis.")
    payload = json_field(OBJECT)
    outcome = serializers.CharField(allow_blank=True, help_text="Of the last attempt, in words.")
    next_attempt_at = serializers.DateTimeField(allow_null=True)

    class Meta:
        model = Delivery
        fields = [
            *["id", "study", "webhook", "recipient", "event", "subject", "payload", "status"],
            *["attempts", "attempted_at", "outcome", "next_attempt_at", *RECORD],
        ]


class DeliveryFilter(filters.FilterSet):  # type: ignore[misc]  # django-filter has no types
    status = filters.ChoiceFilter(choices=Delivery.Status.choices)
    event = filters.ChoiceFilter(choices=Event.choices)
    webhook = filters.UUIDFilter()
    subject = filters.UUIDFilter("subject_id", help_text="An alert or an analysis.")


class WebhookFilter(filters.FilterSet):  # type: ignore[misc]
    enabled = true_or_false()


class OfAnOwnedStudy(Resource[Row]):
    def get_study(self) -> Study:
        study = super().get_study()
        require_owner(self.actor, study)
        return study

    def get_object(self) -> Row:
        row = super().get_object()
        require_owner(self.actor, row.study)
        return row


@extend_schema(tags=["webhooks"])
@extend_schema_view(
    list=extend_schema(summary="List a study's webhooks"),
    retrieve=extend_schema(summary="Get a webhook, without its secret"),
)
class Webhooks(OfAnOwnedStudy[Webhook]):
    """A webhook is sent a signed POST for a study's alerts or finished analyses."""

    queryset = Webhook.objects.select_related("created_by", "kept_by")
    serializer_class = WebhookSerializer
    filterset_class = WebhookFilter

    @extend_schema(
        summary="Create a webhook, and get its secret",
        request=NewWebhook,
        responses={201: WebhookWithSecretSerializer},
    )
    def create(self, request: Request, **address: UUID) -> Response:
        study, details = self.get_study(), self.body(NewWebhook)
        return self.created_with_secret(
            "secret",
            lambda receipt: webhooks.create_webhook(
                actor=self.actor, study=study, details=details, receipt=receipt
            ),
        )

    @extend_schema(summary="Edit a webhook, and keep it from now on", request=WebhookChanges)
    def partial_update(self, request: Request, id: UUID) -> Response:
        webhook = self.get_object()
        webhooks.edit_webhook(actor=self.actor, webhook=webhook, changes=self.body(WebhookChanges))
        return self.show(self.get_object())

    @extend_schema(summary="Delete a webhook and its deliveries")
    def destroy(self, request: Request, id: UUID) -> Response:
        webhooks.delete_webhook(actor=self.actor, webhook=self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(
        summary="Replace a webhook's secret", request=None, responses=WebhookWithSecretSerializer
    )
    def rotate(self, request: Request, id: UUID) -> Response:
        secret = webhooks.rotate_secret(actor=self.actor, webhook=self.get_object())
        shown = self.get_serializer(self.get_object()).data
        return Response({**shown, "secret": secret}, headers={"Cache-Control": "no-store"})

    @extend_schema(summary="Queue a test", request=None, responses={201: DeliverySerializer})
    def test(self, request: Request, id: UUID) -> Response:
        queued = webhooks.send_test(actor=self.actor, webhook=self.get_object())
        delivery = self.find(Deliveries.queryset, queued.pk)
        return Response(DeliverySerializer(delivery).data, status=status.HTTP_201_CREATED)

    @extend_schema(summary="Retry all that has not reached a webhook", request=None)
    def retry(self, request: Request, id: UUID) -> Response:
        webhook = self.get_object()
        retry_webhook(actor=self.actor, webhook=webhook)
        return self.show(webhook)


@extend_schema(tags=["webhooks"])
@extend_schema_view(
    list=extend_schema(summary="List a study's deliveries"),
    retrieve=extend_schema(summary="Get a delivery"),
)
class Deliveries(OfAnOwnedStudy[Delivery]):
    """A delivery is one message to one webhook, or by email to one person."""

    queryset = Delivery.objects.select_related("created_by", "recipient", "lane")
    serializer_class = DeliverySerializer
    filterset_class = DeliveryFilter

    @extend_schema(summary="Retry a delivery now", request=None)
    def retry(self, request: Request, id: UUID) -> Response:
        retry_delivery(actor=self.actor, delivery=self.get_object())
        return self.show(self.get_object())
