"""What is told to the outside: webhooks, and the outbox of their messages and of mail."""

from datetime import datetime
from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef
from django.db.models.functions import Now
from django.urls import reverse
from django.utils import timezone

from analyses.models.base import ExactJSONField, Owned, OwnedQuerySet
from analyses.models.groups import Membership, Role
from analyses.models.studies import Study
from analyses.models.users import User
from rocservice import origins


class Event(models.TextChoices):
    ALERT = "alert.raised", "Alert"
    ANALYSIS = "analysis.finished", "Finished analysis"
    TEST = "webhook.test", "Test"


class Lane(models.Model):
    """The way to one receiver, a webhook or the mail server, which one worker holds at a time."""

    id = models.UUIDField(primary_key=True)
    free_at = models.DateTimeField(db_default=Now(), help_text="The end of a lease or a rest.")
    is_held = models.BooleanField(default=False)
    turn = models.PositiveBigIntegerField(default=0, help_text="How often it has been claimed.")
    n_outages = models.PositiveIntegerField(default=0, help_text="Attempts in a row that met one.")

    def __str__(self) -> str:
        return f"Lane {self.pk}"


class WebhookQuerySet(OwnedQuerySet["Webhook"]):
    def visible_to(self, user: User) -> Self:
        return super().visible_to(user).filter(deleted_at=None)

    def with_standing(self) -> Self:
        """Adds `is_kept` and `is_away`."""
        keepers = Membership.objects.filter(
            group=OuterRef("study__group"),
            user=OuterRef("kept_by"),
            user__is_active=True,
            role=Role.OWNER,
        )
        outages = Lane.objects.filter(pk=OuterRef("pk"), n_outages__gt=0)
        rows = self.select_related("kept_by")
        return rows.annotate(is_kept=Exists(keepers), is_away=Exists(outages))


class Webhook(Owned):
    """An address that is told of a study's events. Its lane has the same id."""

    path_to_group = "study__group"
    path_to_study = "study"

    study = models.ForeignKey(Study, models.PROTECT, related_name="webhooks")
    url = models.TextField()
    events = ExactJSONField(help_text="The values of `Event` that it is told of.")
    enabled = models.BooleanField(default=True)
    kept_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    """Who saved it last. It is served only while they own the group."""

    sealed_secret = models.TextField()
    sealed_old_secret = models.TextField(blank=True)
    old_secret_until = models.DateTimeField(null=True)

    deleted_at = models.DateTimeField(null=True)
    """The row stays a while, or an analysis that ends at that moment would break a foreign key."""

    is_kept: bool
    is_away: bool

    objects = WebhookQuerySet.as_manager()  # type: ignore[misc]  # a narrower manager

    def __str__(self) -> str:
        """Without the path, which some receivers use as a password."""
        return str(origins.split(self.url)[0]) if self.url else "A deleted webhook"

    def get_absolute_url(self) -> str:
        return reverse("webhook", args=[self.pk])

    @property
    def event_labels(self) -> list[str]:
        return [str(Event(event).label) for event in self.events]

    @property
    def signs_with_old_secret(self) -> bool:
        return self.old_secret_until is not None and self.old_secret_until > timezone.now()


class Delivery(Owned):
    """One message to one receiver. Its id is the webhook-id or the Message-ID of every attempt."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        DELIVERED = "delivered"
        FAILED = "failed"
        UNDELIVERABLE = "undeliverable"

    path_to_group = "study__group"
    path_to_study = "study"

    created_by = models.ForeignKey(  # type: ignore[assignment]
        User, models.PROTECT, null=True, related_name="+", db_index=False
    )
    """Null unless it is a test."""
    study = models.ForeignKey(Study, models.PROTECT, related_name="deliveries", db_index=False)
    lane = models.ForeignKey(Lane, models.CASCADE, related_name="deliveries", db_index=False)
    webhook = models.ForeignKey(
        Webhook, models.CASCADE, null=True, related_name="deliveries", db_index=False
    )
    recipient = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)

    event = models.CharField(max_length=32, choices=Event)
    subject_id = models.UUIDField(db_index=True, help_text="The alert, analysis or webhook.")
    payload = ExactJSONField()

    status = models.CharField(max_length=16, choices=Status, default=Status.WAITING)
    queued_at = models.DateTimeField(default=timezone.now, help_text="Again, if it is retried.")
    due_at = models.DateTimeField(db_default=Now())
    attempts = models.PositiveIntegerField(default=0)
    attempted_at = models.DateTimeField(null=True)
    outcome = models.TextField(blank=True, help_text="Of the last attempt, in words.")

    class Meta:
        verbose_name_plural = "deliveries"
        constraints = [
            models.CheckConstraint(
                condition=models.Q(webhook=None) ^ models.Q(recipient=None),
                name="delivery_has_one_receiver",
            )
        ]
        indexes = [
            models.Index(fields=["lane", "status", "due_at"], name="deliveries_in_turn"),
            models.Index(fields=["status", "queued_at"], name="deliveries_by_age"),
            models.Index(fields=["study", "-created_at"], name="deliveries_newest_first"),
            models.Index(fields=["study", "status", "-created_at"], name="deliveries_by_status"),
            models.Index(fields=["webhook", "-created_at"], name="deliveries_by_webhook"),
        ]

    def __str__(self) -> str:
        return f"{self.get_event_display()} to {self.webhook or self.recipient}"

    @property
    def next_attempt_at(self) -> datetime | None:
        if self.status != self.Status.WAITING:
            return None
        return self.due_at if self.lane.is_held else max(self.due_at, self.lane.free_at)
