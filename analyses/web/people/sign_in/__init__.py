"""Who is at the keyboard: the rules that django-allauth follows here."""
