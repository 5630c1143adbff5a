from allauth.account import views as passwords
from allauth.mfa.base import views as codes
from allauth.mfa.recovery_codes import views as recovery
from allauth.mfa.totp import views as totp
from allauth.socialaccount.providers.openid_connect import views as oidc
from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.generic import RedirectView

from analyses.web.people import (
    account,
    entrance,
    groups,
    invitations,
    service_accounts,
    tokens,
    trail,
)
from analyses.web.people.sign_in import provider
from analyses.web.people.sign_in.outages import counted

# Of allauth's views only those in use, under the names by which it looks for them.
from_allauth = [
    path("sign-in/", counted(entrance.sign_in), name="account_login"),
    path("sign-in/code/", counted(codes.authenticate), name="mfa_authenticate"),
    path(
        "sign-in/provider/callback/",
        oidc.callback,
        {"provider_id": provider.ID},
        name="openid_connect_callback",
    ),
    path("sign-out/", login_not_required(passwords.logout), name="account_logout"),
    path("account/confirm/", counted(passwords.reauthenticate), name="account_reauthenticate"),
    path("account/confirm/code/", counted(codes.reauthenticate), name="mfa_reauthenticate"),
    path("account/password/", counted(passwords.password_change), name="account_change_password"),
    path("account/password/new/", counted(passwords.password_set), name="account_set_password"),
    path("account/two-factor/", RedirectView.as_view(pattern_name="account"), name="mfa_index"),
    path("account/two-factor/on/", counted(totp.activate_totp), name="mfa_activate_totp"),
    path("account/two-factor/off/", totp.deactivate_totp, name="mfa_deactivate_totp"),
    path("account/recovery/", recovery.view_recovery_codes, name="mfa_view_recovery_codes"),
    path(
        "account/recovery/download/",
        recovery.download_recovery_codes,
        name="mfa_download_recovery_codes",
    ),
    path(
        "account/recovery/new/",
        recovery.generate_recovery_codes,
        name="mfa_generate_recovery_codes",
    ),
]

urlpatterns = [
    *from_allauth,
    path("sign-in/link/<slug:secret>/", entrance.sign_in_link, name="sign-in-link"),
    path("sign-in/provider/", provider.start, name="provider-sign-in"),
    path("join/<slug:secret>/", invitations.accept, name="invitation"),
    path("account/", account.account, name="account"),
    path("account/email/", account.address, name="mail-address"),
    path("account/confirm/again/", account.sign_in_again, name="sign-in-again"),
    path("account/provider/connect/", provider.connect, name="provider-connect"),
    path("account/provider/disconnect/", provider.disconnect, name="provider-disconnect"),
    path("account/tokens/new/", tokens.create, name="new-token"),
    path("tokens/<uuid:pk>/revoke/", tokens.revoke, name="revoke-token"),
    path("groups/", groups.index, name="groups"),
    path("groups/new/", groups.create, name="new-group"),
    path("groups/<uuid:pk>/", groups.members, name="group"),
    path("groups/<uuid:pk>/rename/", groups.rename, name="rename-group"),
    path("groups/<uuid:pk>/leave/", groups.leave, name="leave-group"),
    path("members/<uuid:pk>/role/", groups.change_role, name="change-role"),
    path("members/<uuid:pk>/remove/", groups.remove_member, name="remove-member"),
    path("groups/<uuid:pk>/invite/", invitations.invite, name="invite"),
    path("invitations/<uuid:pk>/revoke/", invitations.revoke, name="revoke-invitation"),
    path("groups/<uuid:pk>/service-accounts/", service_accounts.index, name="service-accounts"),
    path(
        "groups/<uuid:pk>/service-accounts/new/",
        service_accounts.create,
        name="new-service-account",
    ),
    path(
        "service-accounts/<uuid:pk>/deactivate/",
        service_accounts.deactivate,
        name="deactivate-service-account",
    ),
    path(
        "service-accounts/<uuid:pk>/tokens/new/",
        tokens.create_for_service,
        name="new-service-token",
    ),
    path("groups/<uuid:pk>/audit/", trail.index, name="audit-trail"),
    path("groups/<uuid:pk>/audit/download/", trail.download, name="audit-trail-download"),
]
