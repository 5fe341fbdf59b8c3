"""The one exception whose words reach the user. Any other is a fault, and is logged."""

NEEDS_THE_APP = "{} needs the app on your computer. Files says how to get it."


class Refused(Exception):
    """What was asked cannot be done. The message is a whole sentence, in the user's terms."""
