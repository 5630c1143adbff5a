"""The audit trail in plain words."""

from analyses.models import AuditEntry

OPERATOR_NAME = "The operator"

# An action that is not here is worded from its name: "marker.deleted" as "deleted the marker …".
PHRASES = {
    "member.added": "added {target} to the group",
    "member.role_changed": "changed the role of {target}",
    "member.removed": "removed {target} from the group",
    "member.made_owner": "made {target} an owner",
    "member.left": "left the group",
    "invitation.issued": "invited {target}",
    "invitation.revoked": "revoked the invitation for {target}",
    "invitation.accepted": "joined the group by the invitation for {target}",
    "dataset.uploaded": "uploaded data",
    "dataset.uploaded_again": "uploaded the data of {target} again",
    "dataset.pulled": "pulled data from a server",
    "source.key_added": "added a signing key for {target}",
    "source.key_switched": "switched to the next signing key for {target}",
    "pull.requested": "asked for a pull from {target}",
    "pull.scheduled": "began a scheduled pull from {target}",
    "pull.cancelled": "cancelled a pull from {target}",
    "dataset.cancelled": "cancelled an import",
    "dataset.summarised": "read a summary of the columns in {target} of the data",
    "dataset.erased": "erased {target} of the data",
    "dataset.results_erased": "erased the results of the analyses of {target} of the data",
    "dataset.rerun_on": "reran analyses on {target} of the data",
    "dataset.reruns_viewed": "read old and new results for {target} of the data",
    "archive.downloaded": "downloaded the archive of “{target}”",
    "study.files_inspected": "listed the contents of files, which were not stored",
    "analysis.viewed": "read the result of “{target}”",
    "batch.submitted": "submitted a batch of analyses, beginning with “{target}”",
    "figure.downloaded": "downloaded a figure of “{target}”",
    "table.downloaded": "downloaded tables of “{target}”",
    "report.downloaded": "downloaded a report of “{target}”",
    "trail.downloaded": "downloaded the audit trail",
    "monitor.run": "ran the monitor “{target}”",
    "monitor.replanned": "changed the plan of the monitor “{target}”",
    "monitor.feed_accepted": "accepted data that the monitor “{target}” had held",
    "note.added": "put a note on {target}",
    "note.deleted": "deleted a note on {target}",
    "account.signed_in_to": "signed in",
    "account.changed": "changed how they sign in",
    "account.address_changed": "changed their email address",
    "webhook.secret_replaced": "replaced the secret of the webhook “{target}”",
    "webhook.retried": "retried what had not reached the webhook “{target}”",
    "user.link_issued": "issued a sign-in link for {target}",
    "user.vouched_for": "vouched for {target}",
    "user.password_cleared": "cleared the password of {target}",
    "user.two_factor_reset": "switched off two-factor sign-in for {target}",
}


def who(entry: AuditEntry) -> str:
    return entry.created_by.username if entry.created_by else OPERATOR_NAME


def deed(entry: AuditEntry) -> str:
    """Such as "changed the role of ada (role: analyst, was: viewer)"."""
    noun, _, verb = _spaced(entry.action).partition(".")
    if phrase := PHRASES.get(entry.action):
        words = phrase.format(target=entry.target_name)
    else:
        words = f"{verb} the {noun} “{entry.target_name}”"
    details = [f"{_spaced(key)}: {_shown(value)}" for key, value in entry.details.items()]
    return f"{words} ({', '.join(details)})" if details else words


def sentence(entry: AuditEntry) -> str:
    return f"{who(entry)} {deed(entry)}."


def action_label(action: str) -> str:
    """Such as "Member role changed", for a list to choose from."""
    return _spaced(action).replace(".", " ").capitalize()


def _spaced(name: str) -> str:
    return name.replace("_", " ")


def _shown(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case list():
            return " and ".join(map(_shown, value))
        case None | "":
            return "none"
    return str(value)
